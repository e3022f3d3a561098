#include "catalog/labels.hpp"

#include <cstdlib>
#include <cstring>
#include <numeric>

namespace coverseek {
namespace {

constexpr int label_fields = sizeof(TrackLabels::Label) / sizeof(std::string_view);

}  // namespace

TrackLabels::TrackLabels(const Store& store, const Keys& keys)
    : store_(store),
      keys_(keys),
      starts_(static_cast<std::size_t*>(std::calloc(keys.size() + 1, sizeof(std::size_t))),
              std::free) {
  if (!starts_) throw std::bad_alloc();
}

void TrackLabels::load(std::span<const std::uint32_t> rows) {
  if (rows.empty()) return;
  std::vector<bool> is_new(keys_.size());  // puts the rows in order, quicker than a sort would
  std::vector<std::uint32_t> wanted;
  for (const std::uint32_t row : rows) {
    if (starts_[row] == 0 && !is_new[row]) is_new[wanted.emplace_back(row)] = true;
  }
  if (wanted.size() > keys_.size() / 64) {
    wanted.clear();
    for (std::uint32_t row = 0; row < keys_.size(); ++row) {
      if (is_new[row]) wanted.push_back(row);
    }
  }
  const Snapshot snapshot(store_);
  std::size_t found = 0;
  store_.db().scan<Key>(
      "SELECT key, id, title, artist, album, composer, isrc FROM tracks WHERE key >= ? ORDER BY "
      "key",
      picked(keys_, wanted), [&](std::size_t i, const sql::Cursor& row) {
        starts_[wanted[i]] = text_.size();
        for (int column = 1; column <= label_fields; ++column) {
          const auto field = row.get<std::string_view>(column);
          const std::uint32_t length[] = {static_cast<std::uint32_t>(field.size())};
          text_.append(text_in(bytes_of(length))).append(field);
        }
        ++found;
      });
  if (found < wanted.size()) fail_as_damaged(store_.folder(), "rows of its tracks are missing");
}

TrackLabels::Label TrackLabels::operator[](std::uint32_t row) const {
  const char* next = text_.data() + starts_[row];
  const auto field = [&] {
    std::uint32_t length = 0;
    std::memcpy(&length, next, sizeof length);
    next += sizeof length + length;
    return std::string_view(next - length, length);
  };
  return {field(), field(), field(), field(), field(), field()};
}

std::vector<std::uint32_t> TrackLabels::rows_by_id() {
  std::vector<std::uint32_t> rows(keys_.size());
  std::iota(rows.begin(), rows.end(), 0);
  load(rows);
  const auto id_of = [&](std::uint32_t row) { return (*this)[row].id; };
  if (!std::ranges::is_sorted(rows, {}, id_of)) std::ranges::stable_sort(rows, {}, id_of);
  return rows;
}

}  // namespace coverseek
