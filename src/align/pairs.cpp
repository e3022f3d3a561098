#include "align/pairs.hpp"

namespace coverseek {
namespace {

/// A batch ends at this many pairs of sections.
constexpr std::size_t batch_sections = 1 << 16;

/// Appends both views of every section, and returns where each track's start.
std::vector<std::size_t> list_sequences(std::span<const Sections> tracks,
                                        std::vector<Sequence>& sequences) {
  static constexpr Harmony silence[1] = {};
  std::vector<std::size_t> starts;
  for (const Sections& track : tracks) {
    starts.push_back(sequences.size());
    for (const Section& section : track) {
      for (const TempoView& view : section.views)
        sequences.push_back(section.featureless ? silence : Sequence(view.beats));
    }
  }
  return starts;
}

}  // namespace

std::vector<Sections> prepare_sections(std::span<const Chroma> tracks, const Workers& workers) {
  std::vector<Sections> all(tracks.size());
  workers.for_each(tracks.size(), [&](std::size_t track, std::size_t) {
    for (const Chroma section : sections(tracks[track])) all[track].emplace_back(section);
  });
  return all;
}

std::vector<BestHypothesis> align_pairs(std::span<const Sections> a, std::span<const Sections> b,
                                        std::span<const Pair> pairs, Aligner& aligner,
                                        const Workers& workers) {
  std::vector<Sequence> sequences;
  const std::vector<std::size_t> starts_a = list_sequences(a, sequences);
  const std::vector<std::size_t> starts_b = list_sequences(b, sequences);
  std::vector<BestHypothesis> best;
  while (!pairs.empty()) {
    std::size_t count = 0;
    for (std::size_t size = 0; count < pairs.size() && size < batch_sections; ++count) {
      size += a[pairs[count].a].size() * b[pairs[count].b].size();
    }
    std::vector<std::vector<Hypothesis>> hypotheses(count);
    workers.for_each(count, [&](std::size_t i, std::size_t) {
      add_hypotheses(a[pairs[i].a], b[pairs[i].b], hypotheses[i]);
    });

    std::vector<AlignmentJob> jobs;
    for (std::size_t i = 0; i < count; ++i) {
      for (const Hypothesis& hypothesis : hypotheses[i]) {
        AlignmentJob& job = jobs.emplace_back(hypothesis.job);
        job.a = starts_a[pairs[i].a] + std::size_t{2} * hypothesis.section_a + hypothesis.view_a;
        job.b = starts_b[pairs[i].b] + std::size_t{2} * hypothesis.section_b + hypothesis.view_b;
      }
    }
    const std::vector<std::int16_t> results = aligner.align(sequences, jobs);

    auto result = results.begin();
    for (std::size_t i = 0; i < count; ++i) {
      BestHypothesis& found = best.emplace_back();
      float greatest = 0;
      for (const Hypothesis& hypothesis : hypotheses[i]) {
        const float strength = hypothesis.worth * static_cast<float>(*result++);
        if (strength <= greatest) continue;
        greatest = strength;
        found.hypothesis = hypothesis;
      }
      found.score = score_of(greatest, a[pairs[i].a].size(), b[pairs[i].b].size());
    }
    pairs = pairs.subspan(count);
  }
  return best;
}

}  // namespace coverseek
