#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "coverseek/recipe.hpp"

namespace coverseek {

/// What a model was fitted on.
struct Provenance {
  std::size_t tracks = 0;
  std::size_t cliques = 0;
  std::uint64_t seed = 0;
  std::vector<std::string> front_ends;
};

struct Parameters;

/// Says how a track becomes a vector. Immutable, and cheap to copy.
class Model {
 public:
  /// The default model, `seek`, which is built in.
  Model();
  /// The recipe must be the default model's, or need no training.
  explicit Model(const Recipe& recipe);
  static Model load(const std::filesystem::path& path);
  void save(const std::filesystem::path& path) const;
  /// The same for a model file's content in memory, as when a model goes to another process.
  static Model from_bytes(std::string_view bytes, std::string name);
  [[nodiscard]] std::string bytes() const;

  /// The file that it was loaded from, or else its recipe.
  [[nodiscard]] const std::string& name() const { return name_; }
  /// With the sizes that training settled on.
  [[nodiscard]] const Recipe& recipe() const;
  [[nodiscard]] const Provenance& provenance() const;
  [[nodiscard]] std::size_t dimensions() const { return dimensions_; }
  /// Equal for models that give the same vectors. Catalogs keep the vectors under it.
  [[nodiscard]] const std::string& hash() const { return hash_; }

  /// For the library's own use.
  Model(Parameters parameters, std::string name);
  [[nodiscard]] const Parameters& parameters() const { return *parameters_; }

 private:
  std::shared_ptr<const Parameters> parameters_;
  std::string name_;
  std::string hash_;
  std::size_t dimensions_ = 0;
};

}  // namespace coverseek
