#include "backend/cpu/views.hpp"

#define HWY_TARGET_INCLUDE "backend/cpu/views.cpp"
#include "backend/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace coverseek::cpu::HWY_NAMESPACE {

template <class T>
using Each = SignatureBlock::Each<T>;
using Folds = std::array<Panels<std::int16_t>, fold_count>;
constexpr std::size_t block = SignatureBlock::capacity;
/// The 4-byte words of a signature, and of its part for one key.
constexpr std::size_t signature_words = sizeof(Signature) / 4, key_words = key_dimensions / 4;

/// Lane i of `words[w]` becomes word w of `signatures[i]`.
HWY_INLINE void transpose_words(const Signature* const* signatures, Ints* HWY_RESTRICT words) {
  for (std::size_t first = 0; first < signature_words; first += lanes) {
    Ints rows[lanes], next[lanes];
    HWY_UNROLL(16)
    for (std::size_t i = 0; i < lanes; ++i)
      rows[i] = hn::LoadU(ints, reinterpret_cast<const std::int32_t*>(signatures[i]) + first);
    HWY_UNROLL(4)
    for (std::size_t done = 1; done < lanes; done *= 2) {
      HWY_UNROLL(8)
      for (std::size_t i = 0; i < lanes / 2; ++i) {
        next[i] = hn::ConcatEven(ints, rows[2 * i + 1], rows[2 * i]);
        next[i + lanes / 2] = hn::ConcatOdd(ints, rows[2 * i + 1], rows[2 * i]);
      }
      HWY_UNROLL(16)
      for (std::size_t i = 0; i < lanes; ++i) rows[i] = next[i];
    }
    HWY_UNROLL(16)
    for (std::size_t i = 0; i < lanes; ++i) words[first + i] = rows[i];
  }
}

/// Makes each signature a column of the three folds, and gives its squared length. Of a word's four
/// values, the even two come first, since shifts widen them in that order.
void fold_signatures(const Each<const Signature*>& signatures, Folds& folds, Each<int>& squares) {
  constexpr std::size_t pair_stride = 2 * Panels<std::int16_t>::width;
  for (std::size_t column = 0; column < block; column += lanes) {
    Ints words[signature_words];
    transpose_words(&signatures[column], words);
    std::int16_t* const to[] = {folds[0].at(column), folds[1].at(column), folds[2].at(column)};
    Ints square[2] = {hn::Zero(ints), hn::Zero(ints)};
    for (std::size_t w = 0; w < 3 * key_words; ++w) {
      HWY_UNROLL(2)
      for (std::size_t odd = 0; odd < 2; ++odd) {
        Shorts x[4];  // three keys apart
        HWY_UNROLL(4)
        for (std::size_t i = 0; i < 4; ++i) {
          const Shorts bytes = hn::BitCast(shorts, words[w + i * 3 * key_words]);
          x[i] = hn::ShiftRight<8>(odd == 1 ? bytes : hn::ShiftLeft<8>(bytes));
        }
        const Shorts even_sum = hn::Add(x[0], x[2]), odd_sum = hn::Add(x[1], x[3]);
        const std::size_t at = (2 * w + odd) * pair_stride;
        hn::Store(hn::Add(even_sum, odd_sum), shorts, to[0] + at);
        hn::Store(hn::Sub(even_sum, odd_sum), shorts, to[1] + at);
        hn::Store(hn::Sub(x[0], x[2]), shorts, to[2] + at);
        hn::Store(hn::Sub(x[1], x[3]), shorts, to[2] + at + 6 * key_words * pair_stride);
        Ints own = hn::Zero(ints);
        HWY_UNROLL(4)
        for (const Shorts& part : x) own = accumulate(part, part, own);
        square[odd] = hn::Add(square[odd], own);
      }
    }
    hn::StoreU(hn::Add(square[0], square[1]), ints, &squares[column]);
  }
}

/// From the three folds of the products to the products. The compiler vectorizes this.
void unfold(const std::array<Grid<float>, fold_count>& folds, Each<int>* HWY_RESTRICT products) {
  for (std::size_t tempo = 0; tempo < tempo_count; ++tempo) {
    for (std::size_t k = 0; k < 6; ++k) {
      const float* sums = folds[0][3 * tempo + k % 3];
      const float* alternating = folds[1][3 * tempo + k % 3];
      const float* differences = folds[2][6 * tempo + k];
      const float sign = k < 3 ? 1 : -1;
      Each<int>* const own = products + tempo * pitch_classes + k;
      for (std::size_t i = 0; i < block; ++i) {
        const float both = (sums[i] + sign * alternating[i]) / 2;
        own[0][i] = static_cast<int>((both + differences[i]) / 2);
        own[6][i] = static_cast<int>((both - differences[i]) / 2);
      }
    }
  }
}

Each<float> least_distances(const Each<int>* products, const Each<int>& squares,
                            const int* query_squares) {
  Each<float> least;
  least.fill(INFINITY);
  for (unsigned tempo = 0; tempo < tempo_count; ++tempo) {
    Each<int> best;
    for (std::size_t i = 0; i < block; i += lanes) {
      Ints most = hn::Set(ints, INT32_MIN);
      for (std::size_t key = 0; key < pitch_classes; ++key)
        most = hn::Max(most, hn::LoadU(ints, &products[tempo * pitch_classes + key][i]));
      hn::StoreU(most, ints, &best[i]);
    }
    for (std::size_t i = 0; i < block; ++i)
      least[i] =
          std::min(least[i], view_distance(tempo, best[i], query_squares[tempo] + squares[i]));
  }
  return least;
}

}  // namespace coverseek::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace coverseek::cpu {
namespace {

/// How many values of k each fold has.
constexpr std::size_t fold_keys[fold_count] = {3, 3, 6};

/// A fold's rows for all tempos, and some more that only fill the last tile of the product.
constexpr std::size_t fold_rows(std::size_t fold) {
  return round_up(tempo_count * fold_keys[fold], tile_rows);
}

Panels<std::int16_t> empty_fold(std::size_t fold) {
  return {SignatureBlock::capacity, fold_keys[fold] * key_dimensions};
}

}  // namespace

HWY_EXPORT(fold_signatures);
HWY_EXPORT(unfold);
HWY_EXPORT(least_distances);

SectionViews::SectionViews(std::span<const Signature, tempo_count> signatures) {
  // The first six keys of each tempo are folded as candidates are, and then copied out as rows.
  constexpr std::size_t keys = 6;
  std::array<Signature, tempo_count * keys> views;
  SignatureBlock::Each<const Signature*> columns;
  columns.fill(views.data());
  for (std::size_t view = 0; view < views.size(); ++view) {
    const Signature& own = signatures[view / keys];
    std::ranges::rotate_copy(own, own.end() - view % keys * key_dimensions, views[view].begin());
    columns[view] = &views[view];
  }
  std::array panels{empty_fold(0), empty_fold(1), empty_fold(2)};
  SignatureBlock::Each<int> view_squares;
  HWY_DYNAMIC_DISPATCH(fold_signatures)(columns, panels, view_squares);

  for (std::size_t fold = 0; fold < fold_count; ++fold) {
    const std::size_t count = fold_keys[fold];
    folds[fold].reshape(fold_rows(fold), count * key_dimensions);
    for (std::size_t row = 0; row < folds[fold].rows(); ++row)
      panels[fold].get(row / count * keys + row % count, folds[fold][row]);
  }
  for (std::size_t tempo = 0; tempo < tempo_count; ++tempo)
    squares[tempo] = view_squares[tempo * keys];
}

SignatureBlock::SignatureBlock() : folds_{empty_fold(0), empty_fold(1), empty_fold(2)} {
  for (std::size_t fold = 0; fold < fold_count; ++fold)
    folded_products_[fold].reshape(fold_rows(fold), capacity);
}

void SignatureBlock::load(const TrackSections& tracks, std::span<const SectionId> sections) {
  Each<const Signature*> signatures;
  for (std::size_t i = 0; i < capacity; ++i)
    signatures[i] = &tracks.signature(sections[std::min(i, sections.size() - 1)]);
  HWY_DYNAMIC_DISPATCH(fold_signatures)(signatures, folds_, squares_);
}

void SignatureBlock::meet(const SectionViews& query) {
  // Float32 holds these sums exactly, for signatures of up to five times the usual length.
  for (std::size_t fold = 0; fold < fold_count; ++fold)
    multiply(query.folds[fold], folds_[fold], 0, folded_products_[fold]);
  HWY_DYNAMIC_DISPATCH(unfold)(folded_products_, products_);
  std::ranges::copy(query.squares, query_squares_);
}

ViewProducts SignatureBlock::products(std::size_t section) const {
  ViewProducts pair;
  for (unsigned view = 0; view < view_count; ++view) pair.products[view] = products_[view][section];
  for (unsigned tempo = 0; tempo < tempo_count; ++tempo)
    pair.squares[tempo] = query_squares_[tempo] + squares_[section];
  return pair;
}

SignatureBlock::Each<float> SignatureBlock::least_distances() const {
  return HWY_DYNAMIC_DISPATCH(least_distances)(products_, squares_, query_squares_);
}

}  // namespace coverseek::cpu
#endif
