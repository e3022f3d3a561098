#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "backend/cuda/transfer.hpp"
#include "kernels/hypotheses.hpp"

namespace coverseek::gpu {

/// The tracks' signatures and records, each on the device if that fits and pays, and otherwise
/// sent as they are needed. A *row* is a section's place among those of all tracks.
class DeviceSections {
 public:
  /// What stays on the device and what is on its way take at most `budget` bytes together.
  DeviceSections(const Device& device, TrackSections tracks, std::size_t budget);

  /// Each track's first row, and then the number of rows.
  [[nodiscard]] const std::vector<std::uint32_t>& first_rows() const { return first_rows_; }

  /// Calls `visit(signatures, tracks)` for consecutive tiles of all rows, with the track of each.
  void for_each_tile(const std::function<void(DeviceSpan<const Signature>,
                                              DeviceSpan<const std::uint32_t>)>& visit);

  /// Gets a part of a list, and the signatures and records that its rows refer to.
  using Visit = std::function<void(DeviceSpan<const Listed>, DeviceSpan<const Signature>,
                                   const HarmonyRows&)>;
  void for_each_part(DeviceSpan<const Listed> listed, const Visit& visit);

 private:
  /// Keeps the signatures if they fit, and says whether they do.
  bool keep_signatures();
  /// Keeps the records if they fit, once as much has been sent for single queries.
  bool keep_records();
  [[nodiscard]] std::size_t record_rows(SectionId id) const {
    return tracks_.records[id.track].empty() ? 0 : tracks_.record(id).rows.size();
  }

  DeviceSpan<const Signature> send_signatures(std::span<const SectionId> ids);
  /// Sends as many of the first `ids` as fit, and at least one.
  HarmonyRows send_records(std::span<const SectionId> ids);

  const Device& device_;
  TrackSections tracks_;
  std::vector<SectionId> ids_;  // of each row
  std::vector<std::uint32_t> first_rows_;
  std::size_t tile_bytes_;
  std::size_t room_;  // what is left for data that stays
  std::size_t all_record_rows_ = 0;
  std::size_t sent_record_rows_ = 0;

  Uploader<Signature> signature_uploader_;
  Uploader<std::uint32_t> track_uploader_;
  Uploader<Harmony> record_uploader_;
  Uploader<std::size_t> start_uploader_;
  Uploader<Listed> list_uploader_;
  DeviceBuffer<Signature> signature_buffer_;
  DeviceBuffer<std::uint32_t> track_buffer_;
  DeviceBuffer<Harmony> record_buffer_;
  DeviceBuffer<std::size_t> start_buffer_;
  // These are empty until they stay.
  DeviceSpan<const Signature> signatures_;
  DeviceSpan<const std::uint32_t> row_tracks_;
  HarmonyRows records_;
};

}  // namespace coverseek::gpu
