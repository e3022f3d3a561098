#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "coverseek/catalog.hpp"
#include "coverseek/system.hpp"

namespace coverseek {

struct EmbedOptions {
  std::optional<Names> only;
  /// An .npy file for the vectors, in the order of their ids. The ids go beside it, a line each, in
  /// a file that ends in .ids.txt instead. A track with several vectors has a line for each.
  std::optional<std::filesystem::path> output;
};

/// Counts of tracks.
struct EmbedReport {
  std::size_t embedded = 0;
  std::size_t cached = 0;
  std::size_t dropped = 0;  ///< with no vector: shorter than the window, or not imported
  std::string device;
  std::size_t prepared = 0;  ///< given the harmonies that alignment needs, under a network
};

/// Computes the vectors that the catalog lacks, and keeps them there. Under a network and with no
/// `output`, it does the same for harmonies. Killed, it loses the batch in flight. Searching does
/// this by itself.
EmbedReport embed(const Catalog& catalog, const System& system, const EmbedOptions& options = {},
                  const Runtime& runtime = Runtime());

/// Tracks × dimensions. Throws if a track is shorter than the model's window.
Matrix<float> embed(std::span<const Chroma> tracks, const Model& model,
                    const Runtime& runtime = Runtime());

}  // namespace coverseek
