#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace coverseek {

enum class Metric : std::uint8_t { euclidean, cosine, manhattan };
/// From the distances between two tracks' segments to one distance: the least, the mean over the
/// query's segments of the least for each, or the mean of all.
enum class Reduction : std::uint8_t { min, meanmin, mean };
enum class Pool : std::uint8_t { median, mean, max };

std::string_view to_string(Metric metric);
Metric parse_metric(std::string_view name);

/// A size in a recipe. Where the training data cannot carry it, a preset's size is lowered and one
/// that the user chose is refused.
struct Size {
  std::size_t value = 0;
  bool chosen = false;
};

/// One stage of the chain that a track's pooled vector goes through.
struct Stage {
  enum class Kind : std::uint8_t { unit, compress, pca, kmeans, lda, hubs };

  Kind kind = Kind::unit;
  Size size{};  ///< output dimensions, for the kinds that have a size

  [[nodiscard]] bool is_fitted() const { return kind != Kind::unit && kind != Kind::compress; }
  [[nodiscard]] bool has_size() const { return is_fitted() && kind != Kind::hubs; }
};

/// As a depth of reranking: the whole catalog.
inline constexpr std::size_t all_tracks = SIZE_MAX;
/// A whole number, or "all".
std::size_t parse_depth(std::string_view text);

/// How a track becomes a vector, before any training. docs/method.md explains each setting.
struct Recipe {
  std::string method;  ///< the preset that the settings started from

  /// The track goes through a network, and no other setting but `metric` and `rerank` applies.
  bool network = false;

  bool repeat = false;  ///< a track that is shorter than a window fills one, and is not dropped

  // Per window.
  std::size_t window = 75;
  std::size_t hop = 1;
  double power = 1.96;
  bool compress = false;
  double gain = 5;
  Size atoms;  ///< 0 for no dictionary
  Size components{450};
  std::size_t samples = 50'000;
  double knee = 0.2;

  // Per track.
  Pool pool = Pool::median;
  std::vector<Stage> chain;
  std::optional<double> shrinkage;  ///< empty for Ledoit and Wolf's estimate
  Size min_clique{1};
  std::size_t fill = 0;
  std::size_t copies = 0;  ///< altered copies of each track that LDA learns from

  // The `SearchSettings` that the model starts with.
  Metric metric = Metric::euclidean;
  std::size_t rerank = 0;  ///< how many of the nearest tracks are aligned

  /// Reads a method's name with any settings after it: "klda,window=100,atoms=512".
  static Recipe parse(std::string_view text);
  static std::vector<std::string> methods();

  /// The method's name and the settings that differ from its preset.
  [[nodiscard]] std::string name() const;
  /// The method's name and every setting.
  [[nodiscard]] std::string full_text() const;

  /// With no size marked as chosen, so that training lowers those that the data cannot carry.
  [[nodiscard]] Recipe yielding() const;

  /// Of a track that gets a vector.
  [[nodiscard]] std::size_t least_beats() const { return repeat || network ? 1 : window; }
  [[nodiscard]] bool has(Stage::Kind kind) const;
  [[nodiscard]] bool needs_training() const;
  [[nodiscard]] bool needs_cliques() const;
};

}  // namespace coverseek
