#pragma once

// Which tracks take part in an evaluation.

#include "catalog/tracks.hpp"
#include "coverseek/evaluate.hpp"

namespace coverseek {

/// The tracks that an evaluation can name: a catalog's, or without one, those of the first matrix.
/// These then get keys in the order of their ids, and are named by the rules of catalog/names.hpp.
class EvalTracks {
 public:
  EvalTracks(std::optional<Catalog> catalog, std::span<const Contender> contenders);

  /// Null without a catalog.
  [[nodiscard]] const Store* store() const { return catalog_ ? &catalog_->store() : nullptr; }
  /// The catalog's folder or the matrix, for messages.
  [[nodiscard]] const std::string& source() const { return source_; }

  /// As `find_tracks`, `find_listed` and `track_entries`.
  [[nodiscard]] Keys find(const Names& names) const;
  [[nodiscard]] Keys find_listed(const Names& names, std::string_view what,
                                 const Runtime& runtime) const;
  [[nodiscard]] std::vector<TrackEntry> entries(std::span<const Key> keys) const;

  [[nodiscard]] Names ids(std::span<const Key> keys) const;

 private:
  std::optional<Catalog> catalog_;
  std::string source_;
  Names ids_;  // sorted; the key of each is its place from 1
};

/// The tracks that the options allow, and that every contender has a vector or a distance for.
struct Selection {
  Selection(const EvalTracks& tracks, std::span<const Contender> contenders,
            const EvalOptions& options, const Runtime& runtime);

  /// What is missing of the `listed` tracks. Those that the options leave out are not missing.
  [[nodiscard]] Coverage coverage(const EvalTracks& tracks, Names listed,
                                  const EvalOptions& options) const;
  [[nodiscard]] Keys all() const;

  Keys queries;  ///< those that may be queries
  Keys references;
};

/// Throws, with what is missing, because the tracks have "no pair of covers" or the like.
[[noreturn]] void fail_for_want_of(std::string_view what, const EvalTracks& tracks,
                                   const Coverage& coverage);

/// Gets the systems among the contenders ready to rank these tracks.
void prepare_systems(const EvalTracks& tracks, std::span<const Contender> contenders,
                     const Keys& keys, const Runtime& runtime);

/// For each group of tracks, whether the contender's model saw the label of any of them.
std::vector<bool> trained_on(const EvalTracks& tracks, const Contender& contender,
                             const std::vector<Keys>& groups);

}  // namespace coverseek
