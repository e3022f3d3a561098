#include "support/reference.hpp"

#include <algorithm>
#include <complex>
#include <numbers>
#include <numeric>

#include "backend/spectrum.hpp"

namespace coverseek::reference {
namespace {

double norm(const Vector& x) {
  return std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), 0.0));
}

Vector unit(Vector x) {
  const double length = norm(x);
  for (double& value : x) value = length > 0 ? value / length : 0;
  return x;
}

std::vector<std::complex<double>> roots_of_unity(std::size_t count) {
  std::vector<std::complex<double>> roots(count);
  for (std::size_t i = 0; i < count; ++i) {
    roots[i] = std::polar(1.0, -2 * std::numbers::pi * double(i) / double(count));
  }
  return roots;
}

Vector step(const Normalize& normalize, Vector x) {
  double energy = 0;
  for (std::size_t i = 0; i < x.size(); ++i) energy += normalize.weights[i] * x[i] * x[i];
  for (double& value : x) {
    if (energy > 0) value /= std::sqrt(energy);
    if (normalize.gain > 0)
      value = std::copysign(std::log1p(normalize.gain * std::abs(value)), value);
  }
  return x;
}

Vector step(const Scale& scale, Vector x) {
  for (std::size_t i = 0; i < x.size(); ++i) x[i] *= scale.factors[i];
  return x;
}

Vector step(const Project& project, const Vector& x) {
  Vector y(project.matrix.rows());
  for (std::size_t o = 0; o < y.size(); ++o) {
    for (std::size_t i = 0; i < x.size(); ++i)
      y[o] += project.matrix[o][i] * (x[i] - project.mean[i]);
  }
  return y;
}

Vector step(const CentroidDistances& centroids, const Vector& x) {
  Vector y(centroids.matrix.rows());
  for (std::size_t o = 0; o < y.size(); ++o) {
    Vector difference = x;
    for (std::size_t i = 0; i < x.size(); ++i) {
      difference[i] -= static_cast<double>(centroids.mean[i]) + centroids.matrix[o][i];
    }
    y[o] = norm(difference);
  }
  return y;
}

Vector code(const Plan& plan, Chroma window) {
  Vector all = full_magnitudes(window, plan.power);
  if (plan.gain > 0) all = step(Normalize{std::vector<float>(all.size(), 1), plan.gain}, all);
  Vector distinct;
  for (std::size_t p = 0; p < pitch_frequencies; ++p) {
    for (std::size_t t = 0; t < time_frequencies(plan.window, p); ++t) {
      distinct.push_back(all[12 * t + p]);
    }
  }
  if (!plan.dictionary) return distinct;
  Vector activations = step(*plan.dictionary, distinct);
  for (double& x : activations) x = std::copysign(std::max(std::abs(x) - plan.knee, 0.0), x);
  return unit(activations);
}

double pool(Pool kind, Vector values) {
  std::ranges::sort(values);
  if (kind == Pool::max) return values.back();
  if (kind == Pool::mean) return std::reduce(values.begin(), values.end()) / double(values.size());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace

Vector full_magnitudes(Chroma window, double power) {
  const auto pitch_roots = roots_of_unity(12);
  const auto time_roots = roots_of_unity(window.size());
  std::vector<std::complex<double>> sums(12 * window.size());
  for (std::size_t n = 0; n < window.size(); ++n) {
    Vector beat(window[n].begin(), window[n].end());
    const double length = norm(beat) / 65535;
    beat = unit(beat);
    for (double& bin : beat) bin = std::pow(bin, power);
    beat = unit(beat);
    for (std::size_t p = 0; p < 12; ++p) {
      std::complex<double> sum;
      for (std::size_t i = 0; i < 12; ++i) sum += length * beat[i] * pitch_roots[i * p % 12];
      for (std::size_t t = 0, phase = 0; t < window.size(); ++t) {
        sums[12 * t + p] += sum * time_roots[phase];
        phase += phase + n >= window.size() ? n - window.size() : n;
      }
    }
  }
  Vector magnitudes(sums.size());
  std::ranges::transform(sums, magnitudes.begin(), [](auto z) { return std::sqrt(std::norm(z)); });
  return magnitudes;
}

Vector apply(std::span<const Step> steps, Vector vector) {
  for (const Step& next : steps) {
    vector = std::visit([&](const auto& kind) { return step(kind, vector); }, next);
  }
  return vector;
}

Vector embed(const Plan& plan, Chroma chroma) {
  std::vector<Vector> columns(plan.pooled_dimensions());
  for (std::size_t first = 0; first + plan.window <= chroma.size(); first += plan.hop) {
    const Vector values = code(plan, chroma.subspan(first, plan.window));
    for (std::size_t i = 0; i < values.size(); ++i) columns[i].push_back(values[i]);
  }
  Vector pooled;
  for (const Vector& column : columns) pooled.push_back(pool(plan.pool, column));
  return reference::apply(plan.chain, pooled);
}

static Vector contrast(const Beat& beat, std::size_t key) {
  Vector bins(pitch_classes);
  for (std::size_t p = 0; p < pitch_classes; ++p)
    bins[p] = std::sqrt(beat[(p + key) % pitch_classes] / 65535.0);
  const double mean = std::reduce(bins.begin(), bins.end()) / pitch_classes;
  for (double& bin : bins) bin -= mean;
  const double length = std::sqrt(std::inner_product(bins.begin(), bins.end(), bins.begin(), 0.0));
  for (double& bin : bins) bin = length > 0.27 ? bin / length : 0;
  return bins;
}

static std::vector<Vector> convolve(const Layer& layer, const std::vector<Vector>& steps,
                                    double floor) {
  std::vector<Vector> outputs(steps.size() / layer.stride(),
                              {layer.bias.begin(), layer.bias.end()});
  for (std::size_t t = 0; t < outputs.size(); ++t) {
    for (std::size_t c = 0; c < layer.outputs(); ++c) {
      for (std::size_t tap = 0; tap < layer.taps; ++tap) {
        const std::size_t from =
            t * layer.stride() + tap - layer.padding();  // which may wrap around
        if (from < steps.size())
          outputs[t][c] += std::inner_product(steps[from].begin(), steps[from].end(),
                                              &layer.matrix[c][tap * layer.inputs()], 0.0);
      }
      outputs[t][c] = std::max(outputs[t][c], floor);
    }
  }
  return outputs;
}

Vector embed(const Network& network, Chroma chroma) {
  Vector vector;
  for (std::size_t key = 0; key < pitch_classes; ++key) {
    std::vector<Vector> steps;
    for (const Beat& beat : chroma) steps.push_back(contrast(beat, key));
    for (const Layer& layer : network.layers) steps = convolve(layer, steps, 0);
    Vector pooled(steps[0].size());
    for (std::size_t c = 0; c < pooled.size(); ++c) {
      for (const Vector& step : steps)
        pooled[c] += step[c] * step[c] / static_cast<double>(steps.size());
      pooled[c] = std::sqrt(pooled[c] + 1e-6);
    }
    const Vector part = convolve(network.head, {pooled}, -INFINITY)[0];
    vector.insert(vector.end(), part.begin(), part.end());
  }
  const double length =
      std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0));
  for (double& value : vector) value /= length;
  return vector;
}

}  // namespace coverseek::reference
