#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "coverseek/lists.hpp"
#include "coverseek/runtime.hpp"
#include "coverseek/track.hpp"

namespace coverseek {

struct CatalogInfo {
  struct Vectors {
    std::string name;
    std::string hash;  ///< of the model's content; the name again, for imported vectors
    bool imported = false;
    std::size_t dimensions = 0;
    std::size_t tracks = 0;
  };

  int format = 0;
  std::size_t tracks = 0;
  std::size_t beats = 0;
  std::uintmax_t bytes = 0;
  std::map<std::string, std::size_t> front_ends;  ///< tracks by what made their chroma
  std::vector<Vectors> vectors;
};

/// A track of a catalog, without its chroma. Tags that are not known are empty.
struct TrackInfo {
  std::string id;
  std::string title;
  std::string artist;
  std::string album;
  std::string composer;
  std::string isrc;
  std::string front_end;
  std::size_t beats = 0;  ///< 0 if it has only imported vectors
};

/// Which tracks to list. By default, all.
struct TrackFilter {
  /// The id, the title or the artist must hold this, in any letter case and any Unicode form. No
  /// character is a wildcard.
  std::string text;
  std::optional<Names> only;
};

class Store;

/// A folder of tracks' beat chroma, and of the vectors that models have made of it. Any number of
/// processes may have it open. A `Catalog` and its copies serve one thread at a time.
class Catalog {
 public:
  static Catalog open(const std::filesystem::path& folder);
  /// A new catalog needs a folder that is missing or empty.
  static Catalog open_or_create(const std::filesystem::path& folder);
  /// Opens or creates the catalog for a job that fills it. If the job throws before it has stored
  /// anything, a catalog that was made for it is deleted again.
  static Catalog fill(const std::filesystem::path& folder,
                      const std::function<void(const Catalog&)>& job);

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] CatalogInfo info() const;
  /// Sorted.
  [[nodiscard]] Names ids() const;
  [[nodiscard]] Track track(const std::string& name) const;

  /// Gives `take` the tracks in the order of their ids, a few thousand at a time. No writer has to
  /// wait for `take`.
  void list_tracks(const TrackFilter& filter,
                   const std::function<void(std::vector<TrackInfo>)>& take,
                   const Runtime& runtime = Runtime()) const;

  /// The tracks, grouped by the folder that their files are in.
  [[nodiscard]] Cliques folder_cliques() const;

  /// Reads everything, and throws at the first damage.
  void check(const Runtime& runtime = Runtime()) const;

  /// For the library's own use.
  [[nodiscard]] const Store& store() const { return *store_; }

 private:
  explicit Catalog(std::shared_ptr<const Store> store) : store_(std::move(store)) {}

  std::shared_ptr<const Store> store_;
};

}  // namespace coverseek
