#include "align/pairs.hpp"

namespace coverseek {
namespace {

/// Appends both tempo views of every section to `sequences`, and returns where each track's begin.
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

Align aligner_of(const Runtime& runtime) {
  const auto aligner = std::make_shared<OnDevice<Aligner>>(runtime, &Backend::aligner);
  return
      [aligner](auto sequences, auto jobs) { return (*aligner)(&Aligner::align, sequences, jobs); };
}

std::vector<BestHypothesis> align_pairs(std::span<const Sections> a, std::span<const Sections> b,
                                        std::span<const Pair> pairs, const Align& align,
                                        const Runtime& runtime) {
  const Workers& workers = runtime.context().workers();
  std::vector<Sequence> sequences;
  const std::vector<std::size_t> starts_a = list_sequences(a, sequences);
  const std::vector<std::size_t> starts_b = list_sequences(b, sequences);
  std::vector<BestHypothesis> best(pairs.size());
  std::vector<float> strengths(pairs.size());

  struct SectionPair {
    std::size_t pair;
    std::uint16_t a, b;
    std::vector<Hypothesis> hypotheses;
  };
  std::vector<SectionPair> batch;
  const auto run_batch = [&] {
    workers.for_each(batch.size(), [&](std::size_t i, std::size_t) {
      const Pair& pair = pairs[batch[i].pair];
      batch[i].hypotheses = hypotheses_for(a[pair.a], batch[i].a, b[pair.b], batch[i].b);
    });
    std::vector<AlignmentJob> jobs;
    for (const SectionPair& item : batch) {
      for (const Hypothesis& hypothesis : item.hypotheses) {
        AlignmentJob& job = jobs.emplace_back(hypothesis.job);
        job.a = starts_a[pairs[item.pair].a] + std::size_t{2} * item.a + hypothesis.view_a;
        job.b = starts_b[pairs[item.pair].b] + std::size_t{2} * item.b + hypothesis.view_b;
      }
    }
    const std::vector<std::int16_t> results = align(sequences, jobs);
    for (auto result = results.begin(); const SectionPair& item : std::exchange(batch, {})) {
      for (const Hypothesis& hypothesis : item.hypotheses) {
        const float strength = hypothesis.unit_strength * static_cast<float>(*result++);
        if (strength <= strengths[item.pair]) continue;
        strengths[item.pair] = strength;
        best[item.pair].hypothesis = hypothesis;
      }
    }
  };

  constexpr std::size_t most_in_batch = 1 << 15;  // several launches of a large GPU
  for (std::size_t p = 0; p < pairs.size(); ++p) {
    for (std::size_t i = 0; i < a[pairs[p].a].size(); ++i) {
      for (std::size_t j = 0; j < b[pairs[p].b].size(); ++j) {
        batch.push_back({p, static_cast<std::uint16_t>(i), static_cast<std::uint16_t>(j)});
        if (batch.size() == most_in_batch) run_batch();
      }
    }
  }
  run_batch();
  for (std::size_t p = 0; p < pairs.size(); ++p)
    best[p].score = score_of(strengths[p], a[pairs[p].a].size(), b[pairs[p].b].size());
  return best;
}

}  // namespace coverseek
