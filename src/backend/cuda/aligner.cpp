#include <algorithm>

#include "backend/cuda/backend.hpp"
#include "backend/cuda/transfer.hpp"
#include "backend/cuda/tuning.hpp"
#include "kernels/align.hpp"

namespace coverseek::gpu {
namespace {

constexpr std::size_t sequences_per_task = 32;

/// A job's device memory: itself and its two sequences' starts, double-buffered, and its result.
constexpr std::size_t job_bytes =
    2 * (sizeof(AlignmentJob) + 2 * sizeof(std::uint32_t)) + sizeof(std::int16_t);

/// Sends the jobs in batches, each with the sequences that it uses.
class CudaAligner final : public Aligner {
 public:
  /// Half of the budget is for beats, and a quarter for jobs.
  CudaAligner(const Device& device, std::size_t budget)
      : device_(device),
        most_beats_(std::min(budget / 2 / 2, tuning::staging_bytes) / sizeof(Harmony)),
        most_jobs_(std::min(budget / 4 / job_bytes, tuning::alignments)),
        beats_uploader_(device),
        starts_uploader_(device),
        jobs_uploader_(device),
        downloader_(device) {}

  std::vector<std::int16_t> align(std::span<const Sequence> sequences,
                                  std::span<const AlignmentJob> jobs) override {
    std::vector<std::int16_t> results(jobs.size());
    places_.resize(sequences.size());
    downloader_.start(results);
    for (; !jobs.empty(); jobs = jobs.subspan(jobs_.size())) {
      lay_out(sequences, jobs);
      const auto beats = beats_uploader_.send(
          starts_.back(), [&](std::span<Harmony> to) { gather_beats(sequences, to); });
      const auto batch_results = results_.span(jobs_.size());
      gpu::align(device_.stream(), {beats, starts_uploader_.send(starts_)},
                 jobs_uploader_.send(jobs_), batch_results);
      downloader_.append(batch_results);
    }
    downloader_.finish();
    return results;
  }

 private:
  /// Makes a batch of as many of the first `jobs` as fit, and at least one.
  void lay_out(std::span<const Sequence> sequences, std::span<const AlignmentJob> jobs) {
    members_.clear();
    starts_.assign(1, 0);
    jobs_.clear();
    for (AlignmentJob job : jobs) {
      job.a = place(job.a, sequences);
      job.b = place(job.b, sequences);
      jobs_.push_back(job);
      if (jobs_.size() >= most_jobs_ || starts_.back() + 2 * longest_sequence > most_beats_) return;
    }
  }

  /// Returns a sequence's index in the batch, and adds it first if it is not there.
  std::uint32_t place(std::uint32_t sequence, std::span<const Sequence> sequences) {
    std::uint32_t& known = places_[sequence];
    if (known >= members_.size() || members_[known] != sequence) {
      known = members_.size();
      members_.push_back(sequence);
      starts_.push_back(starts_.back() + sequences[sequence].size());
    }
    return known;
  }

  void gather_beats(std::span<const Sequence> sequences, std::span<Harmony> to) const {
    const auto copy = [&](std::size_t first, std::size_t count) {
      for (std::size_t i = first; i < first + count; ++i) {
        std::ranges::copy(sequences[members_[i]], &to[starts_[i]]);
      }
    };
    device_.workers().for_blocks(members_.size(), sequences_per_task, copy);
  }

  const Device& device_;
  std::size_t most_beats_;
  std::size_t most_jobs_;
  // These describe the current batch.
  std::vector<std::uint32_t> members_;  ///< the caller's number for each sequence
  std::vector<std::uint32_t> places_;   ///< the inverse of `members_`; stale for other sequences
  std::vector<std::uint32_t> starts_;
  std::vector<AlignmentJob> jobs_;
  Uploader<Harmony> beats_uploader_;
  Uploader<std::uint32_t> starts_uploader_;
  Uploader<AlignmentJob> jobs_uploader_;
  DeviceBuffer<std::int16_t> results_;
  Downloader<std::int16_t> downloader_;
};

}  // namespace

std::unique_ptr<Aligner> CudaBackend::aligner() {
  return std::make_unique<CudaAligner>(device_, device_.budget());
}

}  // namespace coverseek::gpu
