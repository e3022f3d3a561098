#pragma once

#include <span>
#include <vector>

#include "align/explain.hpp"
#include "backend/backend.hpp"
#include "catalog/labels.hpp"
#include "coverseek/search.hpp"

namespace coverseek {

struct Query {
  Key self = 0;       ///< its own track in the catalog, if any, which is left out of its ranking
  TimedChroma track;  ///< empty if it is not needed, or there is none
  /// Whether it is just as the catalog has `self`, so that what is stored of that can be used.
  bool is_stored = false;
  const float* vector = nullptr;  ///< given for a query that is nothing else
  std::uint32_t segments = 1;     ///< how many vectors lie there, under an imported set
};

/// The tracks that queries are ranked against. A *row* is a track's place among them.
struct Candidates {
  Candidates(const Store& store, Keys own) : keys(std::move(own)), labels(store, keys) {}
  Candidates(const Candidates&) = delete;

  [[nodiscard]] std::size_t size() const { return keys.size(); }

  /// The row's label must have been loaded.
  [[nodiscard]] Match match(const Neighbour& found, std::optional<Alignment> alignment = {}) const {
    const auto [id, title, artist, album, composer, isrc] = labels[found.row];
    return {std::string(id), std::string(title), std::string(artist),   found.distance,
            alignment,       std::string(album), std::string(composer), std::string(isrc)};
  }

  /// Each list is sorted by `value`. Puts its entries of equal value in the order of their ids, and
  /// keeps the first `k`.
  template <class Entry>
  void break_ties(std::vector<std::vector<Entry>>& lists, auto value, std::size_t k) {
    std::vector<std::span<Entry>> ties;
    std::vector<std::uint32_t> rows;
    for (std::vector<Entry>& list : lists) {
      for (std::size_t first = 0, end = 1; first < std::min(k, list.size()); first = end++) {
        while (end < list.size() &&
               std::invoke(value, list[end]) == std::invoke(value, list[first]))
          ++end;
        if (end - first == 1) continue;
        for (const Entry& entry : ties.emplace_back(&list[first], end - first))
          rows.push_back(entry.row);
      }
    }
    labels.load(rows);
    for (const std::span<Entry> tie : ties)
      std::ranges::sort(tie, {}, [&](const Entry& entry) { return labels[entry.row].id; });
    for (std::vector<Entry>& list : lists) list.resize(std::min(k, list.size()));
  }

  const Keys keys;
  TrackLabels labels;
};

}  // namespace coverseek
