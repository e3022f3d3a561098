#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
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
