#include "train/shared_work.hpp"

#include <fmt/format.h>

#include "index/batches.hpp"
#include "model/parameters.hpp"
#include "train/dictionary.hpp"

namespace coverseek {

const Project& SharedWork::dictionary(Backend& backend, const Recipe& recipe, const Plan& windowing,
                                      const ChromaBatch& tracks, std::size_t windows,
                                      std::uint64_t seed) {
  const std::string name =
      fmt::format("{} {} {} {} {}", hash_of(windowing.pooling()), tracks.chroma.size(), windows,
                  recipe.components.value, recipe.atoms.value);
  if (!dictionaries_.contains(name)) {
    Random random(seed, 1);
    Matrix<float> drawn = sample_windows(backend, windowing, tracks.chroma, windows, random);
    dictionaries_[name] = fit_dictionary(backend, std::move(drawn), recipe, random, runtime_);
  }
  return dictionaries_[name];
}

Matrix<float> SharedWork::vectors(Backend& backend, const Plan& plan, const Keys& keys) {
  const Plan pooling = plan.pooling();
  const std::string hash = hash_of(pooling);
  if (std::exchange(pooling_, hash) != hash) pooled_keys_.clear();
  const std::size_t known = std::ranges::mismatch(keys, pooled_keys_).in1 - keys.begin();
  Matrix<float> pooled(keys.size(), pooling.dimensions());
  float* next = std::copy_n(pooled_.data(), known * pooled.columns(), pooled.data());
  embed_batches(store_, std::span(keys).subspan(known), pooling, runtime_,
                [&](auto, auto rows) { next = std::ranges::copy(rows.values(), next).out; });
  pooled_ = std::move(pooled);
  pooled_keys_ = keys;
  return plan.chain.empty() ? pooled_ : backend.chain(plan.chain)->apply(pooled_);
}

}  // namespace coverseek
