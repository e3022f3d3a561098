#pragma once

// Made-up sections for a `SequenceIndex`, and its answers straight from their definition.

#include <cstring>

#include "backend/backend.hpp"
#include "support/samples.hpp"

namespace coverseek {

using Harmonies = std::vector<Harmony>;

/// The definition, cell by cell.
inline Matrix<std::int16_t> plain_table(Sequence a, Sequence b, const AlignmentJob& job) {
  Matrix<std::int16_t> table(a.size(), b.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; j < b.size(); ++j) {
      int run = 0;
      for (std::size_t n = 0; n < std::min({run_beats, i + 1, j + 1}); ++n) {
        for (std::size_t p = 0; p < 12; ++p) run += a[i - n][p] * b[j - n][(p + job.key) % 12];
      }
      const auto back = [&](std::size_t up, std::size_t left) {
        return i < up || j < left ? 0 : int{table[i - up][j - left]};
      };
      const int step = std::max({back(1, 1), back(1, 2) - job.penalty, back(2, 1) - job.penalty});
      const int gain = std::max(run - job.bar, -32768) >> gain_shift;
      table[i][j] = static_cast<std::int16_t>(std::clamp(step + gain, 0, 32767));
    }
  }
  return table;
}

inline Signature random_signature(Random& random) {
  Signature signature;
  for (auto& value : signature) value = static_cast<std::int8_t>(random.between(-36, 36));
  return signature;
}

/// The signature of the same section, `key` semitones higher.
inline Signature raised(Signature signature, std::size_t key) {
  std::rotate(signature.rbegin(), signature.rbegin() + std::ptrdiff_t(key * key_dimensions),
              signature.rend());
  return signature;
}

/// Two such records have runs of about this `deviation`. With under 214 `sounding` beats, more than
/// two views are aligned.
inline Harmonies made_up_record(Sequence beats, Random& random, double deviation = 900,
                                std::uint32_t sounding = 300) {
  SectionHeader header{.redundancy = static_cast<float>(random.between(1, 2)),
                       .regularity = static_cast<float>(random.between(0, 0.2))};
  for (SequenceStatistics& statistics : header.statistics) {
    for (auto& value : statistics.lag_covariance)
      value = static_cast<std::int8_t>(random.below(101));
    statistics.scale =
        static_cast<float>(deviation / 50 / std::sqrt(sizeof statistics.lag_covariance));
    statistics.sounding = &statistics == header.statistics ? sounding : sounding / 2 + 1;
  }
  Harmonies record(header_beats + beats.size());
  std::memcpy(record.data(), &header, sizeof header);
  std::ranges::copy(beats, record.begin() + header_beats);
  return record;
}

inline QuerySections made_up_query(const std::vector<Harmonies>& records, Random& random) {
  QuerySections query;
  for (const Harmonies& record : records) {
    for (unsigned tempo = 0; tempo < tempo_count; ++tempo)
      query.signatures.push_back(random_signature(random));
    query.records.insert(query.records.end(), record.begin(), record.end());
  }
  return query;
}

class MadeUpTracks {
 public:
  /// Each section has this signature and record.
  void add(const std::vector<std::pair<Signature, Harmonies>>& sections) {
    auto& [signatures, records] = tracks_.emplace_back();
    for (const auto& [signature, record] : sections) {
      signatures.push_back(signature);
      records.insert(records.end(), record.begin(), record.end());
    }
    signatures_.push_back(bytes_of(signatures));
    records_.push_back(bytes_of(records));
  }

  [[nodiscard]] TrackSections view() const { return {signatures_, records_}; }
  [[nodiscard]] std::size_t size() const { return tracks_.size(); }

  /// Not yet ranked: with its distance, and with its outcome if it is `to_align`.
  [[nodiscard]] Ranked meet(const QuerySections& query, std::uint32_t track, bool to_align) const {
    Ranked found{.track = track, .distance = INFINITY};
    for (const SectionId b : view().sections_of(std::array{track})) {
      for (std::uint32_t a = 0; a < query.size(); ++a) {
        const ViewProducts pair = plain_products(query, a, view().signature(b));
        std::vector<std::pair<std::uint32_t, unsigned>> nearest;
        for (unsigned v = 0; v < view_count; ++v) {
          found.distance = std::min(found.distance, pair.distance(v / 12, pair.products[v]));
          nearest.emplace_back(bits_of(pair.distance(v / 12, pair.products[v])) >> view_bits, v);
        }
        if (!to_align) continue;
        std::ranges::sort(nearest);
        nearest.resize(views_to_align(query.record(a).header(), view().record(b).header()));
        for (const auto& [distance, v] : nearest)
          found.best.packed =
              std::max(found.best.packed,
                       plain_outcome(query.record(a), view().record(b), {a, b.section, v}).packed);
      }
    }
    return found;
  }

  [[nodiscard]] Ranking rank(const QuerySections& query, const RankRequest& request) const {
    std::vector<Ranked> all;
    for (std::uint32_t track = 0; track < size(); ++track) {
      if (request.later_only ? track > request.self : track != request.self)
        all.push_back(meet(query, track, false));
    }
    std::ranges::sort(all, {}, &Ranked::distance);
    Ranking ranking;
    const float limit = request.depth > 0 ? all[request.depth - 1].distance : -1;
    for (Ranked& own : all) {
      own.standing = unaligned_standing(own.distance);
      if (own.distance > limit) continue;
      own = meet(query, own.track, true);
      own.standing = aligned_standing(own.distance, own.best, view().sections(own.track));
      ++ranking.aligned;
    }
    std::ranges::sort(all, {},
                      [](const Ranked& own) { return std::pair(own.standing, own.track); });
    for (Ranked& own : all)
      own.place = std::ranges::upper_bound(all, own.standing, {}, &Ranked::standing) - all.begin();
    if (request.k > 0) ranking.first.assign(all.begin(), all.begin() + all[request.k - 1].place);
    for (const std::uint32_t track : request.watched)
      ranking.watched.push_back(*std::ranges::find(all, track, &Ranked::track));
    return ranking;
  }

 private:
  static ViewProducts plain_products(const QuerySections& query, std::size_t a,
                                     const Signature& b) {
    ViewProducts pair{};
    for (unsigned v = 0; v < view_count; ++v) {
      const Signature own = raised(query.signatures[a * tempo_count + v / 12], v % 12);
      for (std::size_t i = 0; i < own.size(); ++i) {
        pair.products[v] += own[i] * b[i];
        if (v % 12 == 0) pair.squares[v / 12] += own[i] * own[i] + b[i] * b[i];
      }
    }
    return pair;
  }

  static Outcome plain_outcome(Record a, Record b, const Hypothesis& hypothesis) {
    const auto [job, unit_strength] = prepare_job(a.header(), b.header(), hypothesis);
    const Harmonies half_a = at_half_tempo(a.beats()), half_b = at_half_tempo(b.beats());
    const auto table = plain_table(hypothesis.view / 12 == 1 ? half_a : a.beats(),
                                   hypothesis.view / 12 == 2 ? half_b : b.beats(), job);
    return Outcome::of(hypothesis,
                       unit_strength * static_cast<float>(std::ranges::max(table.values())));
  }

  std::vector<std::pair<std::vector<Signature>, Harmonies>> tracks_;
  std::vector<Bytes> signatures_;
  std::vector<Bytes> records_;
};

}  // namespace coverseek
