#include "train/training_set.hpp"

#include <unordered_map>

#include "base/fail.hpp"
#include "catalog/labels.hpp"
#include "catalog/names.hpp"

namespace coverseek {
namespace {

/// Without labels, more tracks than this cost memory and teach nothing new.
constexpr std::size_t most_unlabelled = 50'000;

/// At most `count` of `keys`, in the order of their ids.
Keys sample_by_id(const Store& store, const Keys& keys, std::size_t count, Random& random) {
  if (count == 0) return {};
  const Keys ordered = ordered_by_id(store, keys);
  Keys chosen;
  for (const std::size_t i : random.sample(count, ordered.size())) chosen.push_back(ordered[i]);
  return chosen;
}

/// Labels the tracks of the cliques that are large enough. Classes are numbered as they first
/// appear, so the order of the list does not matter.
void label_tracks(TrainingSet& set, const std::vector<Keys>& cliques, std::size_t least_size) {
  std::unordered_map<Key, const Keys*> clique_of;
  for (const Keys& clique : cliques) {
    for (const Key key : clique) clique_of[key] = &clique;
  }
  std::unordered_map<const Keys*, std::uint32_t> classes;
  for (std::size_t row = 0; row < set.fitted; ++row) {
    const Keys* clique = clique_of.at(set.keys[row]);
    if (clique->size() < least_size) continue;
    set.lda_rows.push_back(row);
    set.labels.of_row.push_back(classes.try_emplace(clique, classes.size()).first->second);
  }
  set.cliques = set.labels.classes = classes.size();
}

/// Makes each track a class, which its copies will join.
void label_alone(TrainingSet& set, const Store& store) {
  constexpr std::size_t fewest = 100;
  if (set.fitted < fewest) {
    fail(
        "{}: has {} tracks to train on, and without labels it takes {} to learn anything; the "
        "default model needs no training",
        store.folder().string(), set.fitted, fewest);
  }
  for (std::size_t row = 0; row < set.fitted; ++row) {
    set.lda_rows.push_back(row);
    set.labels.of_row.push_back(set.labels.classes++);
  }
}

}  // namespace

void settle(Size& size, std::string_view name, std::size_t most, std::string_view limit,
            const Runtime& runtime) {
  if (size.value <= most) return;
  if (size.chosen || most == 0) {
    fail("{} is {}, but the training data carries at most {} ({})", name, size.value, most, limit);
  }
  runtime.notice(
      fmt::format("{} is lowered from {} to {}, the most that the training data carries ({})", name,
                  size.value, most, limit));
  size.value = most;
}

TrainingSet choose_training_set(const Store& store, Recipe& recipe, const TrainOptions& options,
                                Random& random, const Runtime& runtime) {
  const Keys excluded = find_listed(store, options.exclude, "tracks to exclude", runtime);
  const Keys usable =
      difference(select_tracks(store, recipe.least_beats(), options.only), excluded);
  if (usable.empty()) {
    fail("{}: has no track to train on (with {}, and not excluded)", store.folder().string(),
         recipe.least_beats() > 1 ? fmt::format("{} beats or more", recipe.least_beats())
                                  : "chroma");
  }
  if (options.only) find_listed(store, *options.only, "tracks of --only", runtime);
  TrainingSet set;
  if (!options.cliques) {
    set.keys = sample_by_id(
        store, usable, most_unlabelled / (recipe.copies > 0 || recipe.network ? 2 : 1), random);
    set.fitted = set.keys.size();
    if (set.fitted < usable.size()) {
      runtime.notice(
          fmt::format("training on a sample of {} of the {} tracks", set.fitted, usable.size()));
    }
    if (recipe.has(Stage::Kind::lda) || recipe.network) label_alone(set, store);
    return set;
  }

  std::vector<Keys> cliques = find_cliques(store, *options.cliques);
  Keys listed;
  std::vector<std::size_t> sizes;
  for (Keys& clique : cliques) {
    std::erase_if(clique, [&](Key key) { return !contains(usable, key); });
    listed.insert(listed.end(), clique.begin(), clique.end());
    sizes.push_back(clique.size());
  }
  listed = to_key_set(std::move(listed));
  std::size_t names = 0;
  for (const Names& clique : *options.cliques) names += clique.size();
  if (listed.size() < names) {
    const std::string message =
        fmt::format("{} of the {} listed tracks are absent, excluded or too short",
                    names - listed.size(), names);
    if (listed.empty()) fail("{}: {}", store.folder().string(), message);
    runtime.notice(message);
  }
  set.keys = ordered_by_id(store, listed);
  set.fitted = set.keys.size();
  if (recipe.network) label_tracks(set, cliques, 2);
  if (!recipe.has(Stage::Kind::lda)) return set;

  std::ranges::sort(sizes, std::greater());
  if (sizes.size() < 2 || sizes[0] < 2 || sizes[1] < 1) {
    fail("LDA needs tracks of at least two cliques, and two tracks of one");
  }
  const bool has_third = sizes.size() > 2 && sizes[2] > 0;
  settle(recipe.min_clique, "min_clique", sizes[has_third ? 2 : 1],
         fmt::format("the size of the {} largest clique", has_third ? "third" : "second"), runtime);
  label_tracks(set, cliques, recipe.min_clique.value);

  const std::size_t wanted = recipe.fill - std::min(recipe.fill, set.lda_rows.size());
  for (const Key extra : sample_by_id(store, difference(usable, listed), wanted, random)) {
    set.lda_rows.push_back(set.keys.size());
    set.labels.of_row.push_back(set.labels.classes++);
    set.keys.push_back(extra);
  }
  if (set.lda_rows.size() < recipe.fill) {
    runtime.notice(
        fmt::format("LDA is fitted on {} tracks, not {}: there are no more unlisted ones",
                    set.lda_rows.size(), recipe.fill));
  }
  return set;
}

}  // namespace coverseek
