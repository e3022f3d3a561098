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
  /// The offset in the current part just past the last packet that decoded; 0 if none has.
  [[nodiscard]] std::int64_t decoded_end() const { return part_.decoded_end; }

  void add_audio(double seconds) { seconds_ += seconds; }
  /// Something at the present time could not be decoded.
  void add_damage();
  /// Call this after each packet has been through the decoder.
  void add_packet(const Container& container, const AVPacket& packet, bool decoded);
  /// Call this after a container's last packet. The bytes from `end` on belong to the next part.
  void end_part(const Container& container, std::int64_t end);
  void add_unreadable(std::int64_t bytes) { unreadable_bytes_ += bytes; }

  /// For the user. Empty if nothing was lost.
  [[nodiscard]] std::string note() const;

 private:
  /// What one container holds. Most files are one part.
  struct Part {
    double start = 0;
    std::size_t packets = 0;
    std::int64_t decoded_end = 0;
    std::size_t failures_since = 0;  ///< packets after `decoded_end`
    /// How far the last timestamp was ahead of `seconds_`. It jumps where audio is missing.
    std::optional<double> clock_lead;
  };

  [[nodiscard]] double expected_seconds(const Container& container) const;

  Part part_;
  double seconds_ = 0;
  double stated_seconds_ = 0;  // by the last part that fell short of its header; 0 if none did
  std::int64_t unreadable_bytes_ = 0;
  std::vector<double> damage_;  // when each damaged place starts
};

}  // namespace coverseek::audio
