#include "search/eval_tracks.hpp"

#include "base/fail.hpp"
#include "catalog/names.hpp"
#include "index/track_vectors.hpp"
#include "model/parameters.hpp"

namespace coverseek {
namespace {

Names sorted_set(Names names) {
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

Names both_lists(Names first, const Names& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// The tracks that a contender has as queries, and as references.
std::pair<Keys, Keys> tracks_of(const Contender& contender, const EvalTracks& tracks,
                                const Runtime& runtime) {
  if (const System* system = contender.system()) {
    Keys keys = tracks_with_vectors(*tracks.store(), *system, {});
    return {keys, keys};
  }
  const Distances& matrix = *contender.distances();
  const bool is_square = matrix.queries() == matrix.references();
  const auto find = [&](const Names& names, std::string_view axis) {
    return tracks.find_listed(names, fmt::format("{} of {}", axis, matrix.name()), runtime);
  };
  Keys rows = find(matrix.queries(), is_square ? "tracks" : "rows");
  return {rows, is_square ? rows : find(matrix.references(), "columns")};
}

}  // namespace

EvalTracks::EvalTracks(std::optional<Catalog> catalog, std::span<const Contender> contenders)
    : catalog_(std::move(catalog)) {
  if (catalog_) {
    source_ = store()->folder();
    return;
  }
  for (const Contender& contender : contenders) {
    if (contender.system() != nullptr)
      fail<UsageError>("the model {} needs a catalog to rank", contender.name());
  }
  if (contenders.empty()) return;
  const Distances& first = *contenders[0].distances();
  source_ = first.name();
  ids_ = sorted_set(both_lists(first.queries(), first.references()));
}

Keys EvalTracks::find(const Names& names) const {
  if (catalog_) return find_tracks(*store(), names);
  Keys keys;
  for (const std::size_t place : find_among(ids_, names))
    keys.push_back(place < ids_.size() ? static_cast<Key>(place + 1) : 0);
  return keys;
}

Keys EvalTracks::find_listed(const Names& names, std::string_view what,
                             const Runtime& runtime) const {
  return found_set(find(names), names, what, catalog_ ? "the catalog" : source_, runtime);
}

std::vector<TrackEntry> EvalTracks::entries(std::span<const Key> keys) const {
  if (catalog_) return track_entries(*store(), keys);
  std::vector<TrackEntry> found(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) found[i].track.id = ids_[keys[i] - 1];
  return found;
}

Names EvalTracks::ids(std::span<const Key> keys) const {
  Names found;
  for (TrackEntry& entry : entries(keys)) found.push_back(std::move(entry.track.id));
  return found;
}

Selection::Selection(const EvalTracks& tracks, std::span<const Contender> contenders,
                     const EvalOptions& options, const Runtime& runtime) {
  if (contenders.empty()) fail<UsageError>("there is no model to evaluate");
  const auto allowed = [&](const std::optional<Names>& list, std::string_view option) {
    if (!list) return std::optional<Keys>();
    Keys keys = tracks.find_listed(*list, fmt::format("tracks of {}", option), runtime);
    if (keys.empty())
      fail("{}: has none of the {} listed tracks of {}", tracks.source(), list->size(), option);
    return std::optional(std::move(keys));
  };
  const auto narrow = [](Keys& keys, const std::optional<Keys>& limit) {
    if (limit) keys = intersection(keys, *limit);
  };
  const auto only = allowed(options.only, "--only");
  const auto as_queries = allowed(options.queries, "--queries");
  const auto as_references = allowed(options.references, "--references");

  std::size_t most = 0;
  for (const Contender& contender : contenders) {
    auto [rows, columns] = tracks_of(contender, tracks, runtime);
    narrow(rows, only);
    narrow(rows, as_queries);
    narrow(columns, only);
    narrow(columns, as_references);
    most = std::max(most, columns.size());
    const bool is_first = &contender == contenders.data();
    queries = is_first ? std::move(rows) : intersection(queries, rows);
    references = is_first ? std::move(columns) : intersection(references, columns);
  }
  if (references.size() < most) {
    runtime.notice(fmt::format(
        "the models are scored on the {} tracks that all have a vector for; alone, one has {}",
        references.size(), most));
  }
}

Keys Selection::all() const {
  Keys keys;
  std::ranges::set_union(queries, references, std::back_inserter(keys));
  return keys;
}

Coverage Selection::coverage(const EvalTracks& tracks, Names listed,
                             const EvalOptions& options) const {
  listed = sorted_set(std::move(listed));
  const Keys found = tracks.find(listed);
  Keys present = to_key_set(found);
  std::vector<NameSet> limits;
  const auto limit_to = [&](const Names& names) {
    present = intersection(present, to_key_set(tracks.find(names)));
    limits.emplace_back(names);
  };
  if (options.only) limit_to(*options.only);
  if (options.queries && options.references)
    limit_to(both_lists(*options.queries, *options.references));

  Coverage coverage{.candidates = references.size()};
  for (std::size_t i = 0; i < listed.size(); ++i) {
    const auto allows = [&](const NameSet& limit) { return limit.matches(listed[i]); };
    if (found[i] != 0 || !std::ranges::all_of(limits, allows)) continue;
    if (coverage.absent++ == 0) coverage.first_absent = listed[i];
  }
  coverage.dropped = difference(difference(present, references), queries).size();
  coverage.listed = present.size() + coverage.absent;
  return coverage;
}

void fail_for_want_of(std::string_view what, const EvalTracks& tracks, const Coverage& coverage) {
  fail("{}: has {} to score: of the {} listed tracks, {} are absent and {} have no vector{}",
       tracks.source(), what, coverage.listed, coverage.absent, coverage.dropped,
       coverage.absent > 0 ? fmt::format("; no track is named '{}'", coverage.first_absent) : "");
}

void prepare_systems(const EvalTracks& tracks, std::span<const Contender> contenders,
                     const Keys& keys, const Runtime& runtime) {
  std::vector<System> systems;
  for (const Contender& contender : contenders) {
    if (contender.system() != nullptr) systems.push_back(*contender.system());
  }
  if (systems.empty()) return;
  embed_together(*tracks.store(), systems, keys, runtime);
  for (const System& system : systems) notice_mixed_front_ends(*tracks.store(), system, runtime);
}

std::vector<bool> trained_on(const EvalTracks& tracks, const Contender& contender,
                             const std::vector<Keys>& groups) {
  std::vector<bool> seen(groups.size());
  const System* system = contender.system();
  if (system == nullptr || system->is_imported()) return seen;
  const auto& labelled = system->model().parameters().labelled;
  if (labelled.empty()) return seen;
  Keys keys;
  for (const Keys& group : groups) keys.insert(keys.end(), group.begin(), group.end());
  const std::vector<TrackEntry> entries = tracks.entries(keys);
  for (std::size_t i = 0, entry = 0; i < groups.size(); ++i) {
    for (const std::size_t end = entry + groups[i].size(); entry < end; ++entry)
      seen[i] = seen[i] || std::ranges::binary_search(labelled, entries[entry].fingerprint);
  }
  return seen;
}

ListReader list_reader(const std::optional<Catalog>& catalog, std::span<const Contender> contenders,
                       const Runtime& runtime) {
  return ListReader(runtime, [tracks = EvalTracks(catalog, contenders)](const Names& names) {
    return names.size() - std::ranges::count(tracks.find(names), 0);
  });
}

}  // namespace coverseek
