#pragma once

#include <span>

#include "backend/cpu/multiply.hpp"
#include "backend/hypotheses.hpp"

namespace coverseek::cpu {

/// All views of one of a query's sections, as the right-hand side of a product.
struct SectionViews {
  /// Takes its signature at each tempo.
  explicit SectionViews(std::span<const Signature, tempo_count> signatures);

  Panels<std::int16_t> panels;
  int squares[tempo_count];
};

/// Some of the candidates' signatures, ready to meet any number of a query's sections.
class SignatureBlock {
 public:
  void load(const TrackSections& tracks, std::span<const SectionId> sections);

  /// Calls `visit(i, products)` for each section i of the block.
  void meet(const SectionViews& query, const auto& visit) {
    sums_.reshape(values_.rows(), round_up(view_count, Panels<std::int16_t>::width));
    multiply(values_, query.panels, 0, sums_);
    for (std::size_t i = 0; i < squares_.size(); ++i) {
      ViewProducts pair;
      for (unsigned view = 0; view < view_count; ++view)  // float32 holds these sums exactly
        pair.products[view] = static_cast<int>(sums_[i][view]);
      for (unsigned tempo = 0; tempo < tempo_count; ++tempo)
        pair.squares[tempo] = query.squares[tempo] + squares_[i];
      visit(i, pair);
    }
  }

 private:
  Grid<std::int16_t> values_;
  std::vector<int> squares_;
  Grid<float> sums_;
};

}  // namespace coverseek::cpu
