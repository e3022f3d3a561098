#include "backend/cuda/device_sections.hpp"

#include <ranges>

#include "backend/cuda/tuning.hpp"

namespace coverseek::gpu {
namespace {

constexpr std::size_t signature_bytes = sizeof(Signature) + sizeof(std::uint32_t);
/// Two tiles of signatures and two of records may be on their way, and buffers may grow by an
/// eighth.
constexpr std::size_t tiles_in_flight = 5;

std::vector<std::uint32_t> tracks_of(std::span<const SectionId> ids) {
  std::vector<std::uint32_t> tracks(ids.size());
  std::ranges::transform(ids, tracks.begin(), &SectionId::track);
  return tracks;
}

}  // namespace

DeviceSections::DeviceSections(const Device& device, TrackSections tracks, std::size_t budget)
    : device_(device),
      tracks_(tracks),
      ids_(tracks.sections_of(std::views::iota(std::size_t{0}, tracks.size()))),
      first_rows_(tracks.size() + 1),
      tile_bytes_(std::min(budget / 2 / tiles_in_flight, tuning::staging_bytes)),
      room_(budget - tiles_in_flight * tile_bytes_),
      signature_uploader_(device),
      track_uploader_(device),
      record_uploader_(device),
      start_uploader_(device),
      list_uploader_(device) {
  for (std::size_t track = 0; track < tracks.size(); ++track)
    first_rows_[track + 1] = first_rows_[track] + tracks.sections(track);
  for (const Bytes records : tracks.records) all_record_rows_ += records.size() / sizeof(Harmony);
}

DeviceSpan<const Signature> DeviceSections::send_signatures(std::span<const SectionId> ids) {
  return signature_uploader_.send(ids.size(), [&](std::span<Signature> to) {
    device_.workers().for_blocks(ids.size(), 1024, [&](std::size_t first, std::size_t count) {
      for (std::size_t i = first; i < first + count; ++i) to[i] = tracks_.signature(ids[i]);
    });
  });
}

HarmonyRows DeviceSections::send_records(std::span<const SectionId> ids) {
  std::vector<std::size_t> starts{0};
  for (const SectionId id : ids) {
    const std::size_t end = starts.back() + record_rows(id);
    if (starts.size() > 1 && end * sizeof(Harmony) > tile_bytes_) break;
    starts.push_back(end);
  }
  const auto gather = [&](std::span<Harmony> to) {
    device_.workers().for_blocks(starts.size() - 1, 32, [&](std::size_t first, std::size_t count) {
      for (std::size_t i = first; i < first + count; ++i) {
        if (starts[i + 1] > starts[i])
          std::ranges::copy(tracks_.record(ids[i]).rows, &to[starts[i]]);
      }
    });
  };
  return {record_uploader_.send(starts.back(), gather), start_uploader_.send(starts)};
}

bool DeviceSections::keep_signatures() {
  if (!signatures_.empty()) return true;
  if (ids_.size() * signature_bytes > room_) return false;
  const DeviceSpan<Signature> all = signature_buffer_.span(ids_.size());
  for (std::size_t first = 0, tile = fitting(tile_bytes_, signature_bytes); first < ids_.size();
       first += tile) {
    const auto sent =
        send_signatures(std::span(ids_).subspan(first, std::min(tile, ids_.size() - first)));
    device_.stream().copy(sent, all.slice(first, sent.size()));
  }
  row_tracks_ = device_.upload(tracks_of(ids_), track_buffer_);
  signatures_ = all;
  room_ -= ids_.size() * signature_bytes;
  return true;
}

bool DeviceSections::keep_records() {
  if (!records_.rows.empty()) return true;
  const std::size_t bytes =
      all_record_rows_ * sizeof(Harmony) + (ids_.size() + 1) * sizeof(std::size_t);
  if (sent_record_rows_ < all_record_rows_ || !keep_signatures() || bytes > room_) return false;
  std::vector<std::size_t> starts{0};
  for (const SectionId id : ids_) starts.push_back(starts.back() + record_rows(id));
  const DeviceSpan<Harmony> all = record_buffer_.span(starts.back());
  for (std::size_t first = 0; first < ids_.size();) {
    const HarmonyRows sent = send_records(std::span(ids_).subspan(first));
    device_.stream().copy(sent.rows, all.slice(starts[first], sent.rows.size()));
    first += sent.starts.size() - 1;
  }
  records_ = {all, device_.upload(starts, start_buffer_)};
  return true;
}

void DeviceSections::for_each_tile(
    const std::function<void(DeviceSpan<const Signature>, DeviceSpan<const std::uint32_t>)>&
        visit) {
  if (keep_signatures()) return visit(signatures_, row_tracks_);
  for (std::size_t first = 0, tile = fitting(tile_bytes_, signature_bytes); first < ids_.size();
       first += tile) {
    const auto some = std::span(ids_).subspan(first, std::min(tile, ids_.size() - first));
    visit(send_signatures(some), track_uploader_.send(tracks_of(some)));
  }
}

void DeviceSections::for_each_part(DeviceSpan<const Listed> listed, const Visit& visit) {
  if (listed.empty()) return;
  if (keep_records()) return visit(listed, signatures_, records_);
  std::vector<Listed> list(listed.size());
  device_.download(listed, std::span(list));
  std::ranges::sort(list, {}, &Listed::row);  // files are quickest to read in order
  std::vector<SectionId> ids(list.size());
  std::ranges::transform(list, ids.begin(), [&](const Listed& entry) { return ids_[entry.row]; });
  for (std::size_t first = 0, count = 0; first < list.size(); first += count) {
    const HarmonyRows records = send_records(std::span(ids).subspan(first));
    sent_record_rows_ += records.rows.size();
    count = records.starts.size() - 1;
    for (std::uint32_t i = 0; i < count; ++i) list[first + i].row = i;
    visit(list_uploader_.send(std::span<const Listed>(list).subspan(first, count)),
          send_signatures(std::span(ids).subspan(first, count)), records);
  }
}

}  // namespace coverseek::gpu
