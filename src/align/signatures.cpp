#include "align/signatures.hpp"

#include <Eigen/Core>

#include "align/harmony.hpp"
#include "chroma/tempo_views.hpp"
#include "model/parameters.hpp"

namespace coverseek {
namespace {

/// The network's input for each section. If trimming silence takes at most a tenth of a track, that
/// is the untrimmed track, so that one pass gives both its vector and its signature.
std::vector<Chroma> heard_sections(Chroma track) {
  std::vector<Chroma> parts = sections(track);
  if (parts.size() == 1 && 10 * parts[0].size() >= 9 * track.size()) parts[0] = track;
  return parts;
}

}  // namespace

Signature signature_of(std::span<const float> vector) {
  // What is the same in every key tells more of a track's sound than of its song.
  constexpr float mean_taken_off = 0.3F;
  // A signature's L2 norm. Only about one value in 100,000 then has to be clipped to 8 bits.
  constexpr float length = 400;
  using Parts = Eigen::Matrix<float, key_dimensions, pitch_classes>;
  const auto given = Parts::Map(vector.data());
  Parts parts = given * (1 / std::max(given.cwiseAbs().maxCoeff(), 1e-30F));
  parts.colwise() -= (mean_taken_off * parts.rowwise().mean()).eval();
  const float scale = length / std::max(parts.norm(), 1e-30F);
  // The cast below then rounds.
  const Parts raised = (scale * parts.array()).max(-INT8_MAX).min(INT8_MAX) + 128.5F;
  Signature signature;
  for (std::size_t i = 0; i < signature.size(); ++i)
    signature[i] = static_cast<std::int8_t>(static_cast<int>(raised.data()[i]) - 128);
  return signature;
}

SignedTracks sign_tracks(std::span<const Chroma> tracks, TrackEmbedder& embed) {
  const Workers& workers = embed.runtime().context().workers();
  constexpr std::size_t block = 256;
  std::vector<std::vector<Chroma>> parts(tracks.size());
  workers.for_blocks(tracks.size(), block, [&](std::size_t first, std::size_t count) {
    for (std::size_t i = first; i < first + count; ++i) parts[i] = heard_sections(tracks[i]);
  });

  SignedTracks result;
  std::vector<Chroma> heard(tracks.begin(), tracks.end());
  std::vector<std::size_t> rows;  // of `heard`, for each section
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    result.sections.push_back(parts[i].size());
    for (const Chroma part : parts[i]) {
      rows.push_back(part.size() == tracks[i].size() ? i : heard.size());
      if (rows.back() != i) heard.push_back(part);
    }
  }
  result.vectors = embed(heard);
  result.signatures.resize(rows.size());
  workers.for_blocks(rows.size(), block, [&](std::size_t first, std::size_t count) {
    for (std::size_t i = first; i < first + count; ++i)
      result.signatures[i] = signature_of(result.vectors[rows[i]]);
  });
  result.vectors.keep_rows(tracks.size());
  return result;
}

QueryMaker::QueryMaker(const Model& network, const Runtime& runtime)
    : embed_(make_plan(network.parameters()), runtime, Device::cpu) {}

std::vector<QuerySections> QueryMaker::operator()(std::span<const Chroma> tracks,
                                                  std::span<const Bytes> known, bool to_align) {
  std::vector<QuerySections> queries(tracks.size());
  std::vector<std::vector<Beat>> heard;
  std::vector<Signature*> targets;  // for each of `heard`
  for (std::size_t q = 0; q < tracks.size(); ++q) {
    const std::vector<Chroma> parts = heard_sections(tracks[q]);
    const auto own = values_in<Signature>(known.empty() ? Bytes() : known[q]);
    queries[q].signatures.resize(tempo_count * parts.size());
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const auto hear = [&](Tempo tempo, std::vector<Beat> beats) {
        heard.push_back(std::move(beats));
        targets.push_back(
            &queries[q].signatures[tempo_count * i + static_cast<std::size_t>(tempo)]);
      };
      hear(Tempo::twice, at_double_tempo(parts[i]));
      hear(Tempo::half, at_half_tempo(parts[i]));
      if (own.size() == parts.size()) {
        queries[q].signatures[tempo_count * i] = own[i];
      } else {
        hear(Tempo::own, {parts[i].begin(), parts[i].end()});
      }
    }
  }
  const Matrix<float> vectors = embed_(std::vector<Chroma>(heard.begin(), heard.end()));
  for (std::size_t i = 0; i < targets.size(); ++i) *targets[i] = signature_of(vectors[i]);
  embed_.runtime().context().workers().for_each(
      to_align ? tracks.size() : 0,
      [&](std::size_t q, std::size_t) { queries[q].records = records_of(tracks[q]); });
  return queries;
}

}  // namespace coverseek
