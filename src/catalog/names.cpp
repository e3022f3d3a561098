#include "catalog/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <set>

#include "base/fail.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"

namespace coverseek {
namespace {

/// A name as a tail of a path: lists made on Windows, on macOS or by `find` name the same files.
std::string as_tail(std::string name) {
  name = normalized(name);
  std::ranges::replace(name, '\\', '/');
  while (name.starts_with("./")) name.erase(0, 2);
  return name;
}

/// Whether a name is the path of a file, which may go through ".." or a link.
bool is_track_file(const std::string& name) {
  std::error_code ignored;
  return file_kind(name) != FileKind::other && std::filesystem::is_regular_file(name, ignored);
}

/// Calls `visit` with every name that fits `path`.
template <class Visit>
void for_each_tail(std::string_view path, Visit visit) {
  for (std::size_t slash = 0; slash != path.npos; path.remove_prefix(slash + 1)) {
    visit(path);
    visit(without_extension(path));
    slash = path.find('/');
  }
}

/// A full path from Windows starts with folders that this machine does not have. This takes the
/// same number of folders off all the names on each drive: the fewest with which `any_fits` those
/// names.
Names without_windows_roots(Names names, const std::function<bool(const Names&)>& any_fits) {
  std::map<char, std::vector<std::size_t>> drives;  // with '\\' for network shares
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string& name = names[i];
    const bool has_drive = name.size() > 3 && name[1] == ':' && (name[2] == '\\' || name[2] == '/');
    if (has_drive || name.starts_with("\\\\")) drives[name[0]].push_back(i);
  }
  for (const auto& [drive, places] : drives) {
    Names tails = picked(names, places);
    for (bool shorter = true; shorter && !any_fits(tails);) {
      shorter = false;
      for (std::string& tail : tails) {
        const std::size_t slash = tail.find_first_of("\\/");
        shorter = shorter || slash != tail.npos;
        tail.erase(0, slash + 1);
      }
    }
    for (std::size_t i = 0; i < places.size(); ++i) names[places[i]] = tails[i];
  }
  return names;
}

class Finder {
 public:
  explicit Finder(const Store& store) : store_(store), snapshot_(store), db_(store.db()) {}

  /// For a name that is no track's id.
  Key operator()(const std::string& name) {
    const std::string tail = as_tail(name);
    if (const Key key = by_tail(name, tail)) return key;
    if (const Key key = by_source_tail(tail)) return key;
    return is_track_file(name) ? by_source(path_id(name)) : 0;
  }

 private:
  using Tails = std::unordered_multimap<std::string, std::pair<std::string, Key>>;

  Key by_tail(const std::string& name, const std::string& tail) {
    std::map<std::string, Key> fitting;
    for (const auto stem : {file_name(tail), without_extension(file_name(tail))}) {
      if (!has_path_ids_) break;
      const auto [first, end] = with_stem(std::string(stem)).equal_range(tail);
      for (auto entry = first; entry != end; ++entry) fitting.insert(entry->second);
    }
    if (!std::ranges::all_of(tail, isascii)) {
      if (const Key key = key_of(store_, tail)) return key;
      const auto [first, end] = unnormalized().equal_range(tail);
      for (auto entry = first; entry != end; ++entry) fitting.insert(entry->second);
    }
    if (fitting.size() > 1) fail_as_ambiguous(name, fitting);
    return fitting.empty() ? 0 : fitting.begin()->second;
  }

  /// A track that has an id of its own is in a file named after it.
  [[nodiscard]] Key by_source_tail(std::string_view tail) const {
    const std::string_view id = without_extension(file_name(tail));
    const Key key = id == tail ? 0 : key_of(store_, id);
    if (key == 0) return 0;
    bool fits = false;
    for (const auto& path :
         db_.column<std::string>("SELECT path FROM sources WHERE track = ?", key)) {
      for_each_tail(normalized(path),
                    [&](std::string_view other) { fits = fits || other == tail; });
    }
    return fits ? key : 0;
  }

  [[nodiscard]] Key by_source(const std::string& path) const {
    const Keys keys = db_.column<Key>("SELECT track FROM sources WHERE path = ? LIMIT 2", path);
    return keys.size() == 1 ? keys[0] : 0;
  }

  /// Every tail of the tracks with one stem. Many are kept: thousands may all be "chroma.npy".
  const Tails& with_stem(const std::string& stem) {
    if (const auto known = stems_.find(stem); known != stems_.end()) return known->second;
    latest_.clear();
    auto row = db_.query("SELECT id, key FROM tracks WHERE live AND stem = ?", stem);
    while (row.next()) {
      const std::pair track(row.get<std::string>(0), row.get<Key>(1));
      for_each_tail(track.first, [&](std::string_view tail) { latest_.emplace(tail, track); });
    }
    return latest_.size() < 100 ? latest_ : stems_[stem] = std::move(latest_);
  }

  /// The normalized tails of the ids that are not in normal form, such as those that macOS saved.
  const Tails& unnormalized() {
    if (unnormalized_) return *unnormalized_;
    Tails& tails = unnormalized_.emplace();
    for (auto row = db_.query("SELECT id, key, stem IS NOT NULL FROM tracks WHERE live");
         row.next();) {
      const std::string normal = normalized(row.get<std::string_view>(0));
      if (normal == row.get<std::string_view>(0)) continue;
      const auto add = [&](std::string_view tail) {
        tails.emplace(tail, std::pair(row.get<std::string>(0), row.get<Key>(1)));
      };
      row.get<bool>(2) ? for_each_tail(normal, add) : add(normal);
    }
    return tails;
  }

  [[noreturn]] static void fail_as_ambiguous(const std::string& name,
                                             const std::map<std::string, Key>& fitting) {
    std::vector<std::string> shown;
    for (const auto& [id, key] : fitting) shown.push_back(shown.size() < 5 ? id : "...");
    shown.resize(std::min<std::size_t>(shown.size(), 6));
    fail("'{}' is ambiguous, so give more of its path: it fits {} tracks ({})", name,
         fitting.size(), fmt::join(shown, ", "));
  }

  const Store& store_;
  Snapshot snapshot_;
  const sql::Database& db_;
  bool has_path_ids_ = db_.number("SELECT 1 FROM tracks WHERE live AND stem IS NOT NULL") != 0;
  std::unordered_map<std::string, Tails> stems_;
  Tails latest_;
  std::optional<Tails> unnormalized_;
};

}  // namespace

NameSet::NameSet(const Names& listed, std::span<const std::string> paths) {
  const Names names =
      paths.empty() ? listed : without_windows_roots(listed, [&](const Names& tails) {
        return std::ranges::any_of(paths, std::bind_front(&NameSet::matches, NameSet(tails)));
      });
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string tail = as_tail(names[i]);
    names_.emplace(tail, i);
    if (is_track_file(names[i])) names_.emplace(as_tail(path_id(names[i])), i);
  }
}

std::vector<std::size_t> NameSet::fitting(std::string_view id) const {
  std::set<std::size_t> found;
  for_each_tail(as_tail(std::string(id)), [&](std::string_view tail) {
    const auto [first, end] = names_.equal_range(std::string(tail));
    for (auto entry = first; entry != end; ++entry) found.insert(entry->second);
  });
  return {found.begin(), found.end()};
}

Keys find_tracks(const Store& store, std::span<const std::string> names) {
  Finder find(store);
  Keys keys = keys_of(store, names);
  std::vector<std::size_t> open;
  Names rest;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (keys[i] == 0) rest.push_back(names[open.emplace_back(i)]);
  }
  rest = without_windows_roots(std::move(rest), [&](const Names& tails) {
    return std::ranges::any_of(tails, std::ref(find));
  });
  for (std::size_t i = 0; i < open.size(); ++i) keys[open[i]] = find(rest[i]);
  return keys;
}

Keys require_tracks(const Store& store, std::span<const std::string> names) {
  Keys keys = find_tracks(store, names);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (keys[i] == 0) fail("{}: has no track '{}'", store.folder().string(), names[i]);
  }
  return keys;
}

Keys find_listed(const Store& store, const Names& names, std::string_view what,
                 const Runtime& runtime) {
  return found_set(find_tracks(store, names), names, what, "the catalog", runtime);
}

Keys found_set(const Keys& keys, const Names& names, std::string_view what, std::string_view place,
               const Runtime& runtime) {
  if (const auto absent = std::ranges::count(keys, 0)) {
    runtime.notice(fmt::format("{} of the {} {} are not in {}, such as '{}'", absent, keys.size(),
                               what, place, names[std::ranges::find(keys, 0) - keys.begin()]));
  }
  return to_key_set(keys);
}

std::vector<std::size_t> find_among(const Names& ids, const Names& names) {
  std::vector<std::size_t> places, open;
  for (const std::string& name : names) {
    const auto found = std::ranges::lower_bound(ids, name);
    const bool is_id = found != ids.end() && *found == name;
    if (!is_id) open.push_back(places.size());
    places.push_back(is_id ? found - ids.begin() : ids.size());
  }
  if (open.empty()) return places;
  const NameSet tails(picked(names, open), ids);
  for (std::size_t place = 0; place < ids.size(); ++place) {
    for (const std::size_t i : picked(open, tails.fitting(ids[place]))) {
      if (places[i] < ids.size()) {
        fail("'{}' is ambiguous, so give more of its path: it fits {} and {}", names[i],
             ids[places[i]], ids[place]);
      }
      places[i] = place;
    }
  }
  return places;
}

Names all_names(const Cliques& cliques) {
  Names names;
  for (const Names& clique : cliques) names.insert(names.end(), clique.begin(), clique.end());
  return names;
}

std::vector<Keys> find_cliques(const Store& store, const Cliques& cliques) {
  return group_by_clique(find_tracks(store, all_names(cliques)), cliques);
}

std::vector<Keys> group_by_clique(const Keys& keys, const Cliques& cliques) {
  auto next = keys.begin();
  std::vector<Keys> found(cliques.size());
  std::unordered_map<Key, std::pair<std::size_t, const std::string*>> listed;
  for (std::size_t work = 0; work < cliques.size(); ++work) {
    for (const std::string& name : cliques[work]) {
      const Key key = *next++;
      if (key == 0) continue;
      const auto [first, is_new] = listed.try_emplace(key, work, &name);
      if (is_new) found[work].push_back(key);
      if (first->second.first != work) {
        fail("'{}' and '{}' are the same track, but in two works", *first->second.second, name);
      }
    }
    std::ranges::sort(found[work]);
  }
  return found;
}

Keys select_tracks(const Store& store, std::size_t least_beats, const std::optional<Names>& only) {
  Keys keys = live_keys(store, least_beats);
  if (!only) return keys;
  const Keys listed = to_key_set(find_tracks(store, *only));
  if (listed.empty()) {
    fail("{}: has none of the {} listed tracks", store.folder().string(), only->size());
  }
  return intersection(keys, listed);
}

}  // namespace coverseek
