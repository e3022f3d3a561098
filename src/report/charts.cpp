#include "report/charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "report/markup.hpp"
#include "search/scores.hpp"

namespace coverseek {
namespace {

using Values = std::vector<double>;

/// A chart's axes and grid. Horizontal places run from 0 to 1, and the vertical axis fits the data.
class Chart {
 public:
  explicit Chart(const std::vector<Values>& series) {
    double most = 1e-6;
    for (const Values& values : series) most = std::max(most, std::ranges::max(values));
    step_ = std::pow(10, std::floor(std::log10(most / 5)));
    for (const double factor : {2.0, 2.5, 2.0}) step_ *= step_ * 5.001 < most ? factor : 1;
    steps_ = static_cast<int>(std::ceil(most / step_ - 1e-3));
  }

  static double x(double place) { return 48 + 420 * place; }
  [[nodiscard]] double y(double value) const { return 250 - 236 * value / (step_ * steps_); }

  void add(std::string_view markup) { marks_ += markup; }
  void label(double place, std::string_view text) {
    add(svg_text(x(place), y(0) + 18, text, "text-anchor='middle'"));
  }

  [[nodiscard]] std::string svg(std::string_view title, std::string_view axis) const {
    std::string svg = fmt::format(
        "<svg class='chart' viewBox='0 0 484 296' role='img' aria-label='{}'>\n", title);
    for (int step = 0; step <= steps_; ++step) {
      const double at = y(step * step_);
      svg += fmt::format("<path class='grid' d='M{} {:.1f}H{}'/>", x(0), at, x(1));
      svg += svg_text(x(0) - 8, at + 4, fmt::format("{:.3g}%", 100 * step * step_),
                      "text-anchor='end'");
    }
    return svg + marks_ + svg_text(x(0.5), y(0) + 40, axis, "text-anchor='middle'") + "</svg>\n";
  }

 private:
  double step_;
  int steps_;
  std::string marks_;
};

/// For each bound, the number of covers at that rank or better, summed over all queries.
Values covers_up_to(const Evaluation& evaluation, std::span<const std::size_t> bounds) {
  Values covers(bounds.size());
  for (const QueryRanks& query : evaluation.queries) {
    for (std::size_t i = 0; i < bounds.size(); ++i) covers[i] += covers_within(query, bounds[i]);
  }
  return covers;
}

std::string short_number(std::size_t number) {
  if (number >= 1'000'000) return fmt::format("{}M", number / 1'000'000);
  return number >= 1000 ? fmt::format("{}k", number / 1000) : std::to_string(number);
}

/// A curve for each model, of the mean of `measure` at each k up to `deepest`, on a log scale.
std::string curve_chart(std::span<const Evaluation> evaluations, std::string_view title,
                        std::size_t deepest, double (*measure)(const QueryRanks&, std::size_t)) {
  deepest = std::max<std::size_t>(deepest, 2);
  std::vector<std::size_t> depths{1};
  while (depths.back() < deepest)
    depths.push_back(std::min(depths.back() + depths.back() / 16 + 1, deepest));
  std::vector<Values> curves;
  for (const Evaluation& evaluation : evaluations) {
    Values& curve = curves.emplace_back(depths.size());
    for (const QueryRanks& query : evaluation.queries) {
      for (std::size_t i = 0; i < depths.size(); ++i) curve[i] += measure(query, depths[i]);
    }
    for (double& value : curve) value /= static_cast<double>(evaluation.queries.size());
  }

  Chart chart(curves);
  const auto place = [&](std::size_t k) { return std::log(k) / std::log(deepest); };
  for (std::size_t power = 1; power <= deepest; power *= 10) {
    for (const std::size_t k : {power, 2 * power, 5 * power}) {
      if (k <= deepest && (k == power || deepest < 1000)) chart.label(place(k), short_number(k));
    }
  }
  for (std::size_t model = 0; model < curves.size(); ++model) {
    std::string points;
    for (std::size_t i = 0; i < depths.size(); ++i)
      points +=
          fmt::format("{:.1f},{:.1f} ", Chart::x(place(depths[i])), chart.y(curves[model][i]));
    chart.add(fmt::format("<polyline stroke='{}' points='{}'/>\n", model_colour(model), points));
  }
  return chart.svg(title, "k");
}

/// A query that is no reference faces one more track than one that is.
std::size_t longest_ranking(const Evaluation& evaluation) {
  return std::ranges::max_element(evaluation.queries, {}, &QueryRanks::ranked)->ranked;
}

}  // namespace

std::string_view model_colour(std::size_t model) {
  // Okabe and Ito's, which colour-blind readers can tell apart.
  constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                               "#e69f00", "#56b4e9", "#333333"};
  return colours[model % colours.size()];
}

std::string precision_chart(std::span<const Evaluation> evaluations) {
  return curve_chart(evaluations, "Precision at k",
                     std::min<std::size_t>(longest_ranking(evaluations[0]), 100),
                     [](const QueryRanks& query, std::size_t k) {
                       return covers_within(query, k) / static_cast<double>(k);
                     });
}

std::string recall_chart(std::span<const Evaluation> evaluations) {
  return curve_chart(evaluations, "Recall at k", longest_ranking(evaluations[0]), recall_within);
}

std::string rank_chart(std::span<const Evaluation> evaluations) {
  std::vector<std::size_t> bounds{1};  // 1, 3, 10, 30, …
  while (bounds.back() < longest_ranking(evaluations[0]))
    bounds.push_back(bounds.size() % 2 == 1 ? bounds.back() * 3 : bounds.back() / 3 * 10);
  std::vector<Values> shares;
  for (const Evaluation& evaluation : evaluations) {
    Values& share = shares.emplace_back(covers_up_to(evaluation, bounds));
    const double covers = share.back();
    std::adjacent_difference(share.begin(), share.end(), share.begin());
    for (double& value : share) value /= covers;
  }

  Chart chart(shares);
  const double slot = 1.0 / static_cast<double>(bounds.size());
  const double bar = 0.8 * slot / static_cast<double>(shares.size());
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    const std::size_t low = i == 0 ? 1 : bounds[i - 1] + 1;
    const std::string range = i == 0 ? "1" : fmt::format("{}–{}", low, bounds[i]);
    const bool fits = i == 0 || bounds.back() < 1000;
    chart.label((i + 0.5) * slot, fits ? range : short_number(bounds[i]));
    for (std::size_t model = 0; model < shares.size(); ++model) {
      const double share = shares[model][i];
      chart.add(fmt::format(
          "<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.1f}' fill='{}'>"
          "<title>{}: {:.1f}%</title></rect>\n",
          Chart::x((i + 0.1) * slot + model * bar), chart.y(share), Chart::x(bar) - Chart::x(0),
          chart.y(0) - chart.y(share), model_colour(model), range, 100 * share));
    }
  }
  return chart.svg("The ranks of the covers",
                   bounds.back() < 1000 ? "rank" : "rank, from the last bound up to");
}

}  // namespace coverseek
