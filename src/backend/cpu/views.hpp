#pragma once

// The products of a query's signatures with the candidates', in all 12 keys.
//
// These are a circular correlation, so two steps of a Fourier transform over the keys save most of
// the work. They only add and subtract, so the results are exact. For a signature x, of which x[k]
// is the part for key k, they give three *folds*:
//
//     fold 0:   x[k] + x[k + 3] + x[k + 6] + x[k + 9]      for k < 3
//     fold 1:   x[k] − x[k + 3] + x[k + 6] − x[k + 9]      for k < 3
//     fold 2:   x[k] − x[k + 6]                            for k < 6
//
// Value k of a fold of the 12 products is the dot product of that fold of the two signatures, with
// the query transposed by k. That takes 54 products of parts, where the plain way takes 144.

#include <array>
#include <span>

#include "backend/cpu/multiply.hpp"
#include "backend/hypotheses.hpp"

namespace coverseek::cpu {

inline constexpr std::size_t fold_count = 3;

/// All views of one of a query's sections, as the left-hand sides of products.
struct SectionViews {
  /// Takes its signature at each tempo.
  explicit SectionViews(std::span<const Signature, tempo_count> signatures);

  std::array<Grid<std::int16_t>, fold_count> folds;  ///< a row for each tempo and k
  int squares[tempo_count];
};

/// Some of the candidates' signatures, ready to meet any number of a query's sections.
class SignatureBlock {
 public:
  static constexpr std::size_t capacity = 32;
  /// A value for each section of the block.
  template <class T>
  using Each = std::array<T, capacity>;

  SignatureBlock();

  /// Takes 1 to `capacity` sections.
  void load(const TrackSections& tracks, std::span<const SectionId> sections);

  /// Computes the products that the two functions below read.
  void meet(const SectionViews& query);
  [[nodiscard]] ViewProducts products(std::size_t section) const;
  /// What `ViewProducts::least_distance` gives, for all sections at once.
  [[nodiscard]] Each<float> least_distances() const;

 private:
  std::array<Panels<std::int16_t>, fold_count> folds_;
  std::array<Grid<float>, fold_count> folded_products_;
  Each<int> products_[view_count];
  Each<int> squares_;
  int query_squares_[tempo_count];
};

}  // namespace coverseek::cpu
