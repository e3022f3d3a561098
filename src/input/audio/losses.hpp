#pragma once

#include <optional>
#include <string>
#include <vector>

#include "input/audio/container.hpp"

namespace coverseek::audio {

/// Follows the decoding of a file, and tells what of it was lost. Times are in seconds of the audio
/// that has decoded.
class Losses {
 public:
  [[nodiscard]] double seconds() const { return seconds_; }

  void add_audio(double seconds) { seconds_ += seconds; }
  /// Something at the present time could not be decoded.
  void add_damage();
  /// Call this after each packet has been through the decoder.
  void add_packet(const Container& container, const AVPacket& packet, bool decoded);
  /// Call this after the last packet of each link of the file.
  void end_link(const Container& container);
  void add_unreadable_link(const FileRange& link);

  /// For the user. Empty if nothing was lost.
  [[nodiscard]] std::string note() const;

 private:
  struct Link {
    double start = 0;
    std::size_t packets = 0;
    std::int64_t decoded_end = 0;  ///< the offset just past the last packet that decoded
    /// How far the last timestamp was ahead of `seconds_`. It jumps where audio is missing.
    std::optional<double> clock_lead;
  };

  [[nodiscard]] double expected_seconds(const Container& container) const;

  Link link_;
  double seconds_ = 0;
  double missing_seconds_ = 0;
  std::int64_t unreadable_bytes_ = 0;
  std::vector<double> damage_;  // when each damaged place starts
};

}  // namespace coverseek::audio
