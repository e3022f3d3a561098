// A query is scanned, aligned and ranked on the device. Once the tracks' data stays there, the host
// only launches kernels and reads a few counts.

#include <algorithm>

#include "backend/cuda/backend.hpp"
#include "backend/cuda/device_sections.hpp"
#include "backend/cuda/tuning.hpp"
#include "base/fail.hpp"
#include "kernels/sort.hpp"
#include "kernels/standings.hpp"

namespace coverseek::gpu {
namespace {

/// The most that the jobs of one pair of sections take.
constexpr std::size_t pair_bytes =
    most_views_aligned * (sizeof(AlignmentJob) + sizeof(Purpose) + sizeof(std::int16_t));

/// What the arrays of `Standings`, the sort and a list of all sections take. They are not tiled.
std::size_t untiled_bytes(const TrackSections& tracks) {
  constexpr std::size_t sort_bytes = 2 * sizeof(std::uint32_t);
  constexpr std::size_t track_bytes =
      3 * sizeof(Standing) + 2 * sizeof(std::uint32_t) + sizeof(Outcome) + sort_bytes;
  std::size_t sections = 0;
  for (std::size_t track = 0; track < tracks.size(); ++track) sections += tracks.sections(track);
  return tracks.size() * track_bytes + sections * sizeof(Listed);
}

/// More than this would be of no use to the index.
std::size_t ample_bytes(const TrackSections& tracks) {
  std::size_t bytes = untiled_bytes(tracks) + 10 * tuning::section_pairs * pair_bytes;
  for (const auto& table : {tracks.signatures, tracks.records}) {
    for (const Bytes data : table) bytes += data.size() + data.size() / 32;
  }
  return bytes;
}

/// What a claim leaves for tiles. Throws if they would be so small as to take for ever.
std::size_t tile_budget(const Claim& claim, std::size_t untiled) {
  constexpr std::size_t mebibyte = 1 << 20;
  if (untiled > mebibyte && claim.bytes() < 2 * untiled) {
    fail<GpuError>(
        "ranking these tracks takes at least {} MiB of the GPU's memory, and {} are left for it",
        divide_up(2 * untiled, mebibyte), claim.bytes() / mebibyte);
  }
  return claim.bytes() - std::min(claim.bytes(), untiled);
}

/// A query, as the kernels take it.
class DeviceQuery {
 public:
  explicit DeviceQuery(const Device& device)
      : signatures_(device), headers_(device), beats_(device), starts_(device) {}

  void send(const QuerySections& query) {
    signatures = signatures_.send(query.signatures);
    if (query.records.empty()) return;
    std::vector<SectionHeader> all_headers;
    std::vector<Harmony> beats;
    std::vector<std::size_t> starts{0};
    for (std::size_t a = 0; a < query.size(); ++a) {
      const Record record = query.record(a);
      all_headers.push_back(record.header());
      for (const std::vector<Harmony> halved = at_half_tempo(record.beats());
           const Sequence own : {record.beats(), Sequence(halved)}) {
        beats.insert(beats.end(), own.begin(), own.end());
        starts.push_back(beats.size());
      }
    }
    headers = headers_.send(all_headers);
    sequences = {beats_.send(beats), starts_.send(starts)};
  }

  DeviceSpan<const Signature> signatures;
  DeviceSpan<const SectionHeader> headers;
  HarmonyRows sequences;  ///< one for each `AlignmentJob::a`

 private:
  Uploader<Signature> signatures_;
  Uploader<SectionHeader> headers_;
  Uploader<Harmony> beats_;
  Uploader<std::size_t> starts_;
};

/// An eighth of the budget at most is for jobs, and the rest for the tracks' data.
class CudaSequenceIndex final : public SequenceIndex {
 public:
  CudaSequenceIndex(Device& device, TrackSections tracks)
      : device_(device),
        claim_(device.claim(tuning::sequence_share, ample_bytes(tracks))),
        budget_(tile_budget(claim_, untiled_bytes(tracks))),
        most_pairs_(std::min(fitting(budget_ / 8, pair_bytes), tuning::section_pairs)),
        sections_(device, tracks, budget_ - std::min(budget_, grown(most_pairs_ * pair_bytes))),
        query_(device),
        watched_(device) {}

  Ranking rank(const QuerySections& query, const RankRequest& request) override {
    const Stream& stream = device_.stream();
    const Standings all = start_standings();
    query_.send(query);
    sections_.for_each_tile([&](auto signatures, auto tracks) {
      scan_signatures(stream, query_.signatures, signatures, tracks,
                      {request.later_only ? 0 : request.self, request.self}, all.unaligned);
    });
    stream.copy(all.unaligned, all.current);
    sort(all);

    if (request.depth > 0) {
      const DeviceSpan<Listed> listed = all_listed_.span(sections_.first_rows().back());
      list_sections(stream, all, request.depth, listed, zeroed_counts());
      align_listed(query, listed.slice(0, read_counts()[0]), all.best);
      promote(stream, all, request.depth);
      sort(all);
    }

    count_first(stream, all, request.k, zeroed_counts());
    const auto [aligned, first] = read_counts();
    return {aligned, report_on(all, all.order.slice(0, first)),
            request.watched.empty() ? std::vector<Ranked>()
                                    : report_on(all, watched_.send(request.watched))};
  }

  std::vector<Outcome> align(const QuerySections& query,
                             std::span<const std::uint32_t> tracks) override {
    const std::vector<std::uint32_t>& first_rows = sections_.first_rows();
    std::vector<Listed> listed;
    for (std::uint32_t slot = 0; slot < tracks.size(); ++slot) {
      for (std::uint32_t row = first_rows[tracks[slot]]; row < first_rows[tracks[slot] + 1]; ++row)
        listed.push_back({row, slot, row - first_rows[tracks[slot]]});
    }
    const DeviceSpan<Outcome> best = best_.span(tracks.size());
    device_.stream().zero(best);
    query_.send(query);
    align_listed(query, device_.upload(listed, all_listed_), best);
    std::vector<Outcome> outcomes(tracks.size());
    device_.download(best, std::span(outcomes));
    return outcomes;
  }

 private:
  Standings start_standings() {
    const std::size_t tracks = sections_.first_rows().size() - 1;
    if (first_rows_.empty())
      first_rows_ = device_.upload(sections_.first_rows(), first_rows_buffer_);
    const Standings all{first_rows_,           unaligned_.span(tracks), best_.span(tracks),
                        current_.span(tracks), sorted_.span(tracks),    order_.span(tracks)};
    static_assert(left_out == UINT32_MAX);
    device_.stream().fill_bytes(all.unaligned, 0xff);
    device_.stream().zero(all.best);
    return all;
  }

  void sort(const Standings& all) {
    device_.stream().copy(all.current, all.sorted);
    sort_labels(device_.stream(), all.sorted, all.order, sort_memory_);
  }

  DeviceSpan<unsigned> zeroed_counts() {
    device_.stream().zero(counts_.span(2));
    return counts_.span(2);
  }

  std::array<unsigned, 2> read_counts() {
    std::array<unsigned, 2> counts{};
    device_.download(counts_.span(2), std::span<unsigned>(counts));
    return counts;
  }

  void align_listed(const QuerySections& query, DeviceSpan<const Listed> listed,
                    DeviceSpan<Outcome> best) {
    if (query.records.empty()) return;
    sections_.for_each_part(listed, [&](DeviceSpan<const Listed> part, auto signatures,
                                        const HarmonyRows& records) {
      const std::size_t rows = std::min(part.size(), most_pairs_);
      const std::size_t sections = most_pairs_ / rows;
      for (std::size_t first = 0; first < part.size(); first += rows) {
        for (std::size_t a = 0; a < query.size(); a += sections) {
          align_pairs({query_.signatures, query_.headers, static_cast<std::uint32_t>(a),
                       static_cast<std::uint32_t>(std::min(sections, query.size() - a)), signatures,
                       records, part.slice(first, std::min(rows, part.size() - first))},
                      best);
        }
      }
    });
  }

  void align_pairs(const SectionPairs& pairs, DeviceSpan<Outcome> best) {
    const Stream& stream = device_.stream();
    const std::size_t room = pairs.listed.size() * pairs.sections_a * most_views_aligned;
    const Jobs jobs{jobs_.span(room), purposes_.span(room), zeroed_counts()};
    make_jobs(stream, pairs, jobs);
    const DeviceSpan<std::int16_t> results = results_.span(room).slice(0, read_counts()[0]);
    gpu::align(stream, query_.sequences, pairs.records, jobs.jobs.slice(0, results.size()),
               results);
    keep_strongest(stream, jobs.purposes, results, best);
  }

  std::vector<Ranked> report_on(const Standings& all, DeviceSpan<const std::uint32_t> tracks) {
    std::vector<Ranked> ranked(tracks.size());
    const std::size_t tile = most_pairs_;  // which takes a small part of the jobs' room
    for (std::size_t first = 0; first < tracks.size(); first += tile) {
      const DeviceSpan<Ranked> some = ranked_.span(std::min(tile, tracks.size() - first));
      report(device_.stream(), all, tracks.slice(first, some.size()), some);
      device_.download(some, std::span(ranked).subspan(first, some.size()));
    }
    return ranked;
  }

  const Device& device_;
  Claim claim_;
  std::size_t budget_;
  std::size_t most_pairs_;
  DeviceSections sections_;
  DeviceQuery query_;
  Uploader<std::uint32_t> watched_;

  DeviceBuffer<std::uint32_t> first_rows_buffer_, order_;
  DeviceSpan<const std::uint32_t> first_rows_;
  DeviceBuffer<Standing> unaligned_, current_, sorted_;
  DeviceBuffer<Outcome> best_;
  SortMemory sort_memory_;
  DeviceBuffer<Listed> all_listed_;
  DeviceBuffer<unsigned> counts_;
  DeviceBuffer<AlignmentJob> jobs_;
  DeviceBuffer<Purpose> purposes_;
  DeviceBuffer<std::int16_t> results_;
  DeviceBuffer<Ranked> ranked_;
};

}  // namespace

std::unique_ptr<SequenceIndex> CudaBackend::sequence_index(TrackSections tracks) {
  return std::make_unique<CudaSequenceIndex>(device_, tracks);
}

}  // namespace coverseek::gpu
