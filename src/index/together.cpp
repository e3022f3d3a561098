#include "index/together.hpp"

#include <map>

#include "backend/context.hpp"
#include "index/batches.hpp"
#include "index/track_vectors.hpp"
#include "model/parameters.hpp"

namespace coverseek {
namespace {

/// One of the models that share a pooling.
class Sibling {
 public:
  Sibling(const Store& store, const Model& model, const Keys& keys)
      : set_(vector_set_of(model)),
        steps_(make_plan(model.parameters()).chain),
        missing_(keys_without_vectors(store, model, keys)) {}

  [[nodiscard]] const Keys& missing() const { return missing_; }

  /// Inside a `commit`.
  void store(const WriteLock& lock, std::span<const Key> keys, MatrixView<const float> pooled,
             Backend& backend) {
    Keys own;
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < keys.size(); ++row) {
      if (!contains(missing_, keys[row])) continue;
      own.push_back(keys[row]);
      rows.push_back(row);
    }
    Matrix<float> vectors = gather_rows(pooled, rows);
    if (!chain_ && !steps_.empty()) chain_ = backend.chain(steps_);
    if (chain_) vectors = checked_for_overflow(chain_->apply(vectors));
    append_vectors(lock, set_, own, vectors);
  }

 private:
  VectorSet set_;
  std::vector<Step> steps_;
  Keys missing_;
  std::unique_ptr<Chain> chain_;
};

}  // namespace

void embed_together(const Store& store, std::span<const Model> models, const Keys& keys,
                    const Runtime& runtime) {
  const auto pooling = [](const Model& model) { return make_plan(model.parameters()).pooling(); };
  std::map<std::string, std::map<std::string, Model>> families;  // by pooling, and then by hash
  for (const Model& model : models) {
    if (!model.is_imported()) families[hash_of(pooling(model))].emplace(model.hash(), model);
  }
  for (const auto& [hash, family] : families) {
    const auto lock = family.size() > 1 ? WriteLock::attempt(store) : std::nullopt;
    if (!lock) continue;
    std::vector<Sibling> siblings;
    Keys wanted;
    for (const auto& member : family) {
      const Keys& missing = siblings.emplace_back(store, member.second, keys).missing();
      wanted.insert(wanted.end(), missing.begin(), missing.end());
    }
    embed_batches(store, to_key_set(std::move(wanted)), pooling(family.begin()->second), runtime,
                  [&](auto some, auto pooled) {
                    Backend& backend = runtime.context().backend_for(0);
                    lock->commit([&] {
                      for (Sibling& sibling : siblings) sibling.store(*lock, some, pooled, backend);
                    });
                  });
  }
}

}  // namespace coverseek
