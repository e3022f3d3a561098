#pragma once

// Tracks as a `SequenceIndex` takes them, and as a catalog stores them. A track is one *section*,
// or if it is long, several of equal length. Each section has a signature, by which it is found,
// and a record, by which it is aligned.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/alignment.hpp"
#include "backend/network.hpp"
#include "base/file.hpp"

namespace coverseek {

/// The network's vector for a section, in 8 bits.
using Signature = std::array<std::int8_t, network_dimensions>;

/// A query's section has a signature at its own tempo, at half of it and at double. Each is tried
/// in every key, which makes the *views*: view = 12·tempo + the semitones up to the candidate.
enum class Tempo : std::uint8_t { own, half, twice };
inline constexpr unsigned tempo_count = 3;
inline constexpr unsigned view_count = tempo_count * pitch_classes;

/// What the bar and the penalty of an alignment are computed from, for a section at one tempo.
struct SequenceStatistics {
  static constexpr std::size_t lags = run_beats - 1;  // the last one would add next to nothing
  static constexpr std::size_t per_pitch = lags * pitch_classes;

  /// The covariance of each pitch class with each other at each lag, as [pitch][lag][interval], in
  /// units of `scale`. The dot product of two sequences' covariances, with one transposed by some
  /// key, is the variance of the runs in their alignment in that key.
  std::int8_t lag_covariance[pitch_classes * per_pitch];
  float scale;
  /// The beats that are neither silence nor noise. It is 0 if there is no harmony to align.
  std::uint32_t sounding;
};

/// A section's *record* is this, and then its beats.
struct SectionHeader {
  SequenceStatistics statistics[2];  ///< at its own tempo, and at half of it
  /// The sum of its squared autocorrelations at all lags, both ways: 1 if no beat is like another,
  /// and about 5 for a song. A coincidence in it counts about that many times.
  float redundancy;
  /// How much more than a song it is like a loop, or like plain block chords: 0 for most songs, and
  /// up to about 2. Two such sections match by chance 2^regularity times as well.
  float regularity;
};

/// A header takes the room of this many beats.
inline constexpr std::size_t header_beats = sizeof(SectionHeader) / sizeof(Harmony);
static_assert(sizeof(SectionHeader) % sizeof(Harmony) == 0);

/// A view of a section's record.
struct Record {
  std::span<const Harmony> rows;

  [[nodiscard]] const SectionHeader& header() const {
    return *reinterpret_cast<const SectionHeader*>(rows.data());
  }
  [[nodiscard]] Sequence beats() const { return rows.subspan(header_beats); }
};

/// A section of a track.
struct SectionId {
  std::uint32_t track;
  std::uint32_t section;
};

/// The sections of some tracks, in memory that someone else owns.
struct TrackSections {
  std::span<const Bytes> signatures;  ///< for each track, those of its sections
  /// Likewise. A track that is never aligned needs none, and nor need one that is never scanned
  /// have signatures.
  std::span<const Bytes> records;

  [[nodiscard]] std::size_t size() const { return signatures.size(); }
  [[nodiscard]] std::uint32_t sections(std::size_t track) const {
    return signatures[track].size() / sizeof(Signature);
  }
  [[nodiscard]] const Signature& signature(SectionId id) const {
    return values_in<Signature>(signatures[id.track])[id.section];
  }
  [[nodiscard]] Record record(SectionId id) const {
    const auto all = values_in<Harmony>(records[id.track]);
    const std::size_t each = all.size() / sections(id.track);
    return {all.subspan(id.section * each, each)};
  }
  /// The sections of these tracks, in their order.
  [[nodiscard]] std::vector<SectionId> sections_of(const auto& tracks) const {
    std::vector<SectionId> ids;
    ids.reserve(tracks.size() + tracks.size() / 4);
    for (const std::uint32_t track : tracks) {
      for (std::uint32_t section = 0; section < sections(track); ++section)
        ids.push_back({track, section});
    }
    return ids;
  }
};

struct QuerySections {
  std::vector<Signature> signatures;  ///< `tempo_count` for each section
  std::vector<Harmony> records;       ///< empty if the query is not to be aligned

  [[nodiscard]] std::size_t size() const { return signatures.size() / tempo_count; }
  [[nodiscard]] Record record(std::size_t section) const {
    const std::size_t each = records.size() / size();
    return {std::span(records).subspan(section * each, each)};
  }
};

}  // namespace coverseek
