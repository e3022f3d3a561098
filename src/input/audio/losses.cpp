#include "input/audio/losses.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>

#include "input/audio/framing.hpp"

namespace coverseek::audio {
namespace {

/// In healthy files, timestamps jitter by less than this many seconds, and stated durations are off
/// by less than this and `duration_error`.
constexpr double slack = 1;
constexpr double duration_error = 0.02;

/// Tags and indexes at the end of a healthy file take less than this share of it.
constexpr double largest_trailer = 0.1;
/// A demuxer may take a tag at the end for a few packets.
constexpr std::size_t most_trailer_packets = 16;

/// A file that was cut from a stream starts inside a frame, and the next may depend on that one.
constexpr std::size_t unreliable_first_packets = 2;

bool has_video(const AVFormatContext& format) {
  return std::ranges::any_of(std::span(format.streams, format.nb_streams), [](AVStream* stream) {
    return stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
           (stream->disposition & AV_DISPOSITION_ATTACHED_PIC) == 0;
  });
}

/// The duration of a fragmented MP4 file counts only the fragments before any damage.
bool has_mp4_media_after(const Container& container, std::int64_t offset) {
  return container.name().starts_with("mov") &&
         container.file().find("mdat", offset) < container.file().size();
}

}  // namespace

void Losses::add_damage() {
  if (damage_.empty() || seconds_ > damage_.back() + slack) damage_.push_back(seconds_);
}

void Losses::add_packet(const Container& container, const AVPacket& packet, bool decoded) {
  ++part_.packets;
  if (!decoded && part_.packets > unreliable_first_packets) add_damage();
  if ((packet.flags & AV_PKT_FLAG_CORRUPT) != 0) add_damage();
  part_.failures_since = decoded ? 0 : part_.failures_since + 1;
  if (!decoded) return;
  // Packets that share a page all have the offset of that page, or none.
  part_.decoded_end = std::max(part_.decoded_end, packet.pos) + packet.size;
  // FFmpeg guesses the first timestamps of some streams, so they may jump to the true ones.
  if (packet.pts == AV_NOPTS_VALUE || seconds_ < part_.start + 2 * slack) return;
  const double end = static_cast<double>(packet.pts) + static_cast<double>(packet.duration);
  const double lead = end * av_q2d(container.stream().time_base) - seconds_;
  if (lead > part_.clock_lead.value_or(lead) + slack / 2) add_damage();
  part_.clock_lead = lead;
}

/// How long the current part should have been, by its header.
double Losses::expected_seconds(const Container& container) const {
  // FFmpeg may drop or shorten the duration of a file that is smaller than its header says, and
  // that of a video tells nothing of its audio. The stated size still shows what share is there.
  const double growth = static_cast<double>(stated_size(container.file())) /
                        static_cast<double>(container.file().size());
  return std::max(container.stated_duration().value_or(0), (seconds_ - part_.start) * growth);
}

void Losses::end_part(const Container& container, std::int64_t end) {
  const double decoded = seconds_ - part_.start;
  const double expected = expected_seconds(container);
  if (decoded < (1 - duration_error) * expected - slack) {
    stated_seconds_ = part_.start + expected;
    add_damage();
  } else if (!has_video(container.format()) && part_.decoded_end > 0 &&
             (expected == 0 || part_.failures_since > most_trailer_packets ||
              has_mp4_media_after(container, part_.decoded_end))) {
    // The header tells of no loss, so only the bytes that are left can show one. They must be too
    // many for a trailer, and enough for some seconds of audio.
    const std::int64_t left = end - part_.decoded_end;
    const double share = static_cast<double>(left) / static_cast<double>(end);
    if (share > std::max(largest_trailer, 2 * slack / decoded)) add_unreadable(left);
  }
  part_ = {.start = seconds_};
}

std::string Losses::note() const {
  std::vector<std::string> parts;
  if (stated_seconds_ > seconds_ + slack) {
    parts.push_back(fmt::format("only {:.0f} of the {:.0f} seconds that it states can be decoded",
                                seconds_, stated_seconds_));
  }
  // What fails at the very end is usually a tag, or a last frame that was cut.
  const auto places = std::ranges::lower_bound(damage_, seconds_ - slack) - damage_.begin();
  if (places > 0) {
    parts.push_back(fmt::format("damage or a gap was skipped {}at {:.0f} s",
                                places > 1 ? fmt::format("in {} places, the first ", places) : "",
                                damage_[0]));
  }
  if (unreadable_bytes_ > 0)
    parts.push_back(fmt::format("{} of its bytes hold no audio that decodes", unreadable_bytes_));
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace coverseek::audio
