// Each worker embeds one whole track at a time, so a vector's bits do not depend on its batch.

#include <cmath>
#include <optional>

#include "backend/cpu/backend.hpp"
#include "backend/cpu/embedding.hpp"
#include "backend/cpu/multiply.hpp"
#include "backend/spectrum.hpp"

namespace coverseek::cpu {
namespace {

/// The atoms as int16 unit vectors, with the scales that restore their lengths. Rounding changes an
/// activation by about 1e-5 of the atom's length times the window's.
struct Dictionary {
  explicit Dictionary(const Project& project)
      : mean(padded(project.mean)),
        atoms(project.matrix.rows(), project.matrix.columns()),
        scales(1, atoms.columns()) {
    const Grid<float> origin(1, mean.columns());
    Grid<std::int16_t> direction;
    for (std::size_t atom = 0; atom < project.matrix.rows(); ++atom) {
      float length = 0;
      quantize(padded(project.matrix[atom]), origin, direction, {&length, 1});
      atoms.set(atom, direction[0]);
      scales[0][atom] = length / (int16_unit * int16_unit);
    }
  }

  Grid<float> mean;
  Panels<std::int16_t> atoms;
  Grid<float> scales;
};

struct Scratch {
  Grid<float> magnitudes;                // windows × coefficients
  Grid<std::int16_t> directions;         // the same, centred and quantized
  std::vector<float> lengths;            // windows
  std::vector<Grid<float>> activations;  // blocks of windows × `column_block` atoms
  Grid<std::int16_t> keys;
  Grid<float> pooled;
};

class CpuEmbedder final : public Embedder {
 public:
  CpuEmbedder(const Plan& plan, CpuBackend& backend)
      : backend_(backend),
        fourier_(plan),
        multiplicities_(padded(multiplicities(plan.window))),
        gain_(plan.gain),
        knee_(plan.knee),
        pool_(plan.pool),
        pooled_dimensions_(plan.pooled_dimensions()),
        scratch_(backend.workers.size()) {
    if (plan.dictionary) dictionary_.emplace(*plan.dictionary);
    if (!plan.chain.empty()) chain_ = backend.chain(plan.chain);
  }

  Matrix<float> embed(std::span<const Chroma> tracks) override {
    Matrix<float> pooled(tracks.size(), pooled_dimensions_);
    backend_.workers.for_each(tracks.size(), [&](std::size_t track, std::size_t worker) {
      Scratch& scratch = scratch_[worker];
      pool_track(tracks[track], scratch);
      std::copy_n(scratch.pooled[0], pooled_dimensions_, pooled[track].data());
    });
    if (chain_) return chain_->apply(pooled);
    return pooled;
  }

 private:
  void pool_track(Chroma chroma, Scratch& scratch) const {
    scratch.pooled.reshape(1, round_up(pooled_dimensions_, column_block));
    fourier_magnitudes(fourier_, chroma, scratch.magnitudes);
    if (gain_ > 0) normalize(scratch.magnitudes, multiplicities_, gain_);
    if (dictionary_) {
      pool_sparse_codes(*dictionary_, scratch);
    } else {
      const std::vector<float> ones(scratch.magnitudes.rows(), 1);
      pool_columns(scratch.magnitudes, ones, pool_, Precision::fine, scratch.keys,
                   scratch.pooled[0]);
    }
  }

  /// Atoms are taken in blocks, and a code cannot be scaled to unit length until all blocks are
  /// done. So one pass finds each window's norm, and a second pools. If a track's activations do
  /// not fit in the scratch space, the second pass computes them again.
  void pool_sparse_codes(const Dictionary& dictionary, Scratch& scratch) const {
    const std::size_t windows = scratch.magnitudes.rows();
    const std::size_t blocks = dictionary.atoms.columns() / column_block;
    const bool keep = windows * dictionary.atoms.columns() * sizeof(float) <= backend_.memory;
    scratch.activations.resize(blocks);
    scratch.lengths.resize(windows);
    quantize(scratch.magnitudes, dictionary.mean, scratch.directions, scratch.lengths);

    std::vector<float> energies(windows);
    const auto project_and_shrink = [&](std::size_t block) -> Grid<float>& {
      Grid<float>& activations = scratch.activations[keep ? block : 0];
      activations.reshape(windows, column_block);
      multiply(scratch.directions, dictionary.atoms, block * column_block, activations);
      shrink(activations, scratch.lengths.data(), dictionary.scales[0] + block * column_block,
             knee_, energies);
      return activations;
    };
    for (std::size_t block = 0; block < blocks; ++block) project_and_shrink(block);

    std::vector<float> to_unit(windows);
    std::ranges::transform(energies, to_unit.begin(),
                           [](float energy) { return energy > 0 ? 1 / std::sqrt(energy) : 0; });
    for (std::size_t block = 0; block < blocks; ++block) {
      const Grid<float>& codes = keep ? scratch.activations[block] : project_and_shrink(block);
      pool_columns(codes, to_unit, pool_, Precision::coarse, scratch.keys,
                   scratch.pooled[0] + block * column_block);
    }
  }

  CpuBackend& backend_;
  Fourier fourier_;
  Grid<float> multiplicities_;
  float gain_;
  std::optional<Dictionary> dictionary_;
  float knee_;
  Pool pool_;
  std::size_t pooled_dimensions_;
  std::unique_ptr<Chain> chain_;
  std::vector<Scratch> scratch_;  // for each worker
};

}  // namespace

std::unique_ptr<Embedder> CpuBackend::embedder(const Plan& plan) {
  if (plan.network) return network_embedder(*plan.network);
  return std::make_unique<CpuEmbedder>(plan, *this);
}

}  // namespace coverseek::cpu
