#include "input/midi_file.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "coverseek/limits.hpp"
#include "coverseek/text.hpp"

namespace coverseek::midi {
namespace {

constexpr std::size_t chunk_header_bytes = 8;  // a type of four letters, and a length
constexpr std::string_view end_of_track{"\xff\x2f\0", 3};

std::size_t big_endian(std::string_view bytes) {
  std::size_t number = 0;
  for (const unsigned char byte : bytes) number = number << 8 | byte;
  return number;
}

/// MIDI names no encoding. Accented Latin-1 text is practically never valid as UTF-8.
std::string from_utf8_or_latin1(std::string_view text) {
  if (valid_utf8(text) == text) return std::string(text);
  std::string utf8;
  for (const unsigned char c : text) {
    if (c >= 0x80) utf8 += static_cast<char>(0xc0 | c >> 6);
    utf8 += static_cast<char>(c >= 0x80 ? c & 0xbf : c);
  }
  return utf8;
}

double seconds_in(const Tempo& tempo, double quarters) {
  return tempo.seconds + (quarters - tempo.start) * tempo.seconds_per_quarter;
}

double quarters_in(const Tempo& tempo, double seconds) {
  return tempo.start + (seconds - tempo.seconds) / tempo.seconds_per_quarter;
}

struct Header {
  bool is_sequential = false;  ///< format 2, whose tracks play one after another
  std::size_t tracks = 0;
  bool counts_seconds = false;  ///< SMPTE timing, in which ticks divide a second and not a quarter
  double ticks_per_unit = 0;
};

/// Removes the header from the front of `file`, along with any wrapper before it.
Header take_header(std::string_view& file) {
  constexpr std::size_t size = chunk_header_bytes + 6;
  const std::size_t start = file.find("MThd");
  if (start == file.npos) fail("is not a MIDI file: it has no MThd header");
  if (file.size() - start < size) fail("ends inside its MIDI header");
  const auto field = [&](std::size_t offset, std::size_t bytes) {
    return big_endian(file.substr(start + chunk_header_bytes + offset, bytes));
  };
  Header header{field(0, 2) == 2, field(2, 2), field(4, 1) >= 0x80, 1.0 * field(4, 2)};
  if (header.counts_seconds) {
    const std::size_t frames = 0x100 - field(4, 1);  // a second; it is stored negated
    header.ticks_per_unit = (frames == 29 ? 29.97 : frames) * field(5, 1);
  }
  if (header.ticks_per_unit == 0) fail("its MIDI header has a time division of 0");
  file.remove_prefix(start + size);
  return header;
}

struct TrackChunk {
  std::string_view events;
  bool is_shorter_than_stated = false;
};

/// Removes the next track from the front of `file`, along with other chunks and junk before it.
/// A chunk's stated length is trusted only if it fits what is there. Otherwise the chunk runs up to
/// the next track.
std::optional<TrackChunk> take_track(std::string_view& file) {
  while (file.size() >= chunk_header_bytes) {
    const std::size_t stated = big_endian(file.substr(4, 4));
    const std::string_view rest = file.substr(chunk_header_bytes);
    const bool fits = stated <= rest.size();
    if (file.starts_with("MTrk")) {
      const bool is_right = fits && rest.substr(0, stated).ends_with(end_of_track);
      const std::string_view events = rest.substr(0, is_right ? stated : rest.find("MTrk"));
      file = rest.substr(events.size());
      return TrackChunk{events, events.size() < stated};
    }
    const bool is_right = fits && rest.substr(stated).starts_with("MTrk");
    file = is_right ? rest.substr(stated) : file.substr(std::min(file.find("MTrk"), file.size()));
  }
  return {};
}

/// Splits a track's bytes into events.
class Events {
 public:
  struct Event {
    std::size_t delay = 0;  ///< ticks since the event before
    std::uint8_t status = 0;
    std::uint8_t meta_type = 0;  ///< where `status` is `meta`
    std::string_view data;
  };
  static constexpr std::uint8_t meta = 0xff;

  explicit Events(std::string_view bytes) : rest_(bytes) {}

  /// Empty at the end of the bytes, and at damage, past which nothing says where an event starts.
  std::optional<Event> next() {
    if (rest_.empty()) return {};
    Event event{.delay = variable_number()};
    const bool has_status = !rest_.empty() && (rest_[0] & 0x80) != 0;
    event.status = has_status ? byte() : running_status_;
    if (event.status >= 0x80 && event.status < 0xf0) {
      running_status_ = event.status;
      event.data = take(event.status >= 0xc0 && event.status < 0xe0 ? 1 : 2);
    } else if (event.status == meta) {
      event.meta_type = byte();
      event.data = take(variable_number());
    } else if (event.status == 0xf0 || event.status == 0xf7) {  // system exclusive
      event.data = take(variable_number());
    } else if (event.status > 0xf0) {  // for a cable, not a file, but some recorders keep them
      event.data = take(event.status == 0xf2 ? 2 : event.status < 0xf4 ? 1 : 0);
    } else {
      is_damaged_ = true;
    }
    if (is_damaged_) return {};
    return event;
  }

  [[nodiscard]] bool is_damaged() const { return is_damaged_; }

 private:
  std::string_view take(std::size_t count) {
    is_damaged_ |= count > rest_.size();
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::uint8_t byte() { return big_endian(take(1)); }

  /// Up to four bytes of seven bits each. The top bit says that another follows.
  std::size_t variable_number() {
    std::size_t number = 0;
    for (int i = 0; i < 4; ++i) {
      const std::uint8_t next = byte();
      number = number << 7 | (next & 0x7f);
      if (next < 0x80) return number;
    }
    is_damaged_ = true;
    return 0;
  }

  std::string_view rest_;
  std::uint8_t running_status_ = 0;  // an event that has the status of the last may leave it out
  bool is_damaged_ = false;
};

/// Makes parts of one track's channel messages.
class PartMaker {
 public:
  explicit PartMaker(std::vector<Part>& parts) : parts_(parts) {}

  void add(std::uint8_t status, std::string_view data, double time) {
    constexpr int note_off = 0x80, note_on = 0x90, control = 0xb0, program = 0xc0, volume = 7;
    const int kind = status & 0xf0;
    const int channel = status & 0x0f;
    // Some editors let a value overflow its seven bits.
    const std::uint8_t first = std::min<std::uint8_t>(data.front(), 127);
    const std::uint8_t last = std::min<std::uint8_t>(data.back(), 127);
    if (kind == note_on && last > 0) {
      start_note(channel, {time, time, first, last});
    } else if (kind == note_on || kind == note_off) {
      end_note({channel, first}, time);
    } else if (kind == control && first == volume) {
      const auto part = part_of_.find({channel, programs_[channel]});
      (part == part_of_.end() ? early_volumes_[channel] : parts_[part->second].volumes)
          .push_back(last);
    } else if (kind == program) {
      programs_[channel] = first;
    }
  }

  /// Ends the notes that still sound.
  void finish(double time) {
    while (!sounding_.empty()) end_note(sounding_.begin()->first, time);
  }

 private:
  using Key = std::pair<int, int>;  // a channel, with a program or a pitch
  struct Place {
    std::size_t part, note;
  };

  void start_note(int channel, const Note& note) {
    constexpr int drum_channel = 9;
    const auto [entry, is_new] = part_of_.try_emplace({channel, programs_[channel]}, parts_.size());
    if (is_new) {
      parts_.push_back({.is_drums = channel == drum_channel,
                        .program = programs_[channel],
                        .volumes = std::exchange(early_volumes_[channel], {})});
    }
    std::vector<Note>& notes = parts_[entry->second].notes;
    sounding_.emplace(Key{channel, note.pitch}, Place{entry->second, notes.size()});
    notes.push_back(note);
  }

  /// Of several notes of one pitch, the oldest ends first.
  void end_note(Key key, double time) {
    const auto oldest = sounding_.lower_bound(key);
    if (oldest == sounding_.end() || oldest->first != key) return;
    parts_[oldest->second.part].notes[oldest->second.note].end = time;
    sounding_.erase(oldest);
  }

  std::vector<Part>& parts_;
  std::map<Key, std::size_t> part_of_;
  std::multimap<Key, Place> sounding_;
  // Both are by channel. A volume is usually set before the first note of the part that it is for.
  std::array<std::uint8_t, 16> programs_{};
  std::array<std::vector<std::uint8_t>, 16> early_volumes_;
};

/// Gathers a song from its tracks. Until `finish`, times are in the header's unit.
class SongMaker {
 public:
  explicit SongMaker(const Header& header) : header_(header) {}

  /// Returns whether all of it could be read.
  bool add_track(const TrackChunk& chunk) {
    if (!header_.is_sequential) ticks_ = 0;
    Events events(chunk.events);
    PartMaker parts(song_.parts);
    bool has_ended = false;
    while (const auto event = has_ended ? std::nullopt : events.next()) {
      ticks_ += event->delay;
      if (event->status < 0xf0) parts.add(event->status, event->data, now());
      if (event->status == Events::meta) add_meta(event->meta_type, event->data);
      has_ended = event->status == Events::meta && event->meta_type == end_of_track[1];
    }
    parts.finish(now());
    return has_ended || !(events.is_damaged() || chunk.is_shorter_than_stated);
  }

  Song finish() && {
    place_tempos();
    for (Part& part : song_.parts) {
      for (Note& note : part.notes) {
        if (header_.counts_seconds) {
          note.start = quarters_at(note.start);
          note.end = quarters_at(note.end);
        }
        song_.end = std::max(song_.end, note.end);
      }
    }
    return std::move(song_);
  }

 private:
  [[nodiscard]] double now() const { return ticks_ / header_.ticks_per_unit; }

  void add_meta(std::uint8_t type, std::string_view data) {
    constexpr int text = 0x01, tempo = 0x51, time_signature = 0x58;
    if (type == tempo && data.size() == 3 && big_endian(data) > 0) {
      tempo_changes_[now()] = big_endian(data) / 1e6;
    } else if (type == time_signature && data.size() >= 2 && now() >= last_signature_) {
      last_signature_ = now();
      song_.is_compound = big_endian(data.substr(0, 1)) % 3 == 0 && data[1] == 3;  // 2³ = 8
    } else if (type == text && data.starts_with("@T")) {
      const std::string credit = from_utf8_or_latin1(data.substr(2, data.find('\0') - 2));
      song_.credits.emplace_back(trimmed(credit));
    }
  }

  void place_tempos() {
    Tempo last;
    for (const auto& [time, seconds_per_quarter] : tempo_changes_) {
      if (header_.counts_seconds) {
        last = {quarters_in(last, time), time, seconds_per_quarter};
      } else {
        last = {time, seconds_in(last, time), seconds_per_quarter};
      }
      song_.tempos.push_back(last);
    }
  }

  [[nodiscard]] double quarters_at(double seconds) const {
    const auto next = std::ranges::upper_bound(song_.tempos, seconds, {}, &Tempo::seconds);
    return quarters_in(next[-1], seconds);
  }

  Header header_;
  Song song_;
  std::uint64_t ticks_ = 0;
  double last_signature_ = 0;
  std::map<double, double> tempo_changes_{{0, Tempo().seconds_per_quarter}};  // by time
};

std::string describe_losses(std::size_t stated, std::size_t found, std::size_t damaged) {
  std::vector<std::string> parts;
  if (found < stated)
    parts.push_back(
        fmt::format("only {} of the {} MIDI tracks that it states are there", found, stated));
  if (damaged > 0) parts.push_back(fmt::format("damage cuts short {} of its MIDI tracks", damaged));
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace

double Song::seconds_at(double quarters) const {
  const auto next = std::ranges::upper_bound(tempos, quarters, {}, &Tempo::start);
  return seconds_in(next[-1], quarters);
}

Song parse(Bytes file) {
  if (file.size() > limits::midi_mebibytes << 20)
    fail("is larger than the limit of {} MiB for a MIDI file", limits::midi_mebibytes);
  std::string_view rest = text_in(file);
  const Header header = take_header(rest);
  SongMaker maker(header);
  std::size_t found = 0;
  std::size_t damaged = 0;
  // A player stops after the stated tracks. What follows is often left over from an older file.
  for (; found < header.tracks || header.tracks == 0; ++found) {
    const std::optional<TrackChunk> chunk = take_track(rest);
    if (!chunk) break;
    if (!maker.add_track(*chunk)) ++damaged;
  }
  Song song = std::move(maker).finish();
  song.losses = describe_losses(header.tracks, found, damaged);
  return song;
}

}  // namespace coverseek::midi
