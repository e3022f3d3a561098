#pragma once

// Where a search collects its answers on the device, for one tile of queries after another.

#include <span>

#include "backend/cuda/device.hpp"
#include "backend/cuda/tuning.hpp"
#include "kernels/rescore.hpp"

namespace coverseek::gpu {

class ShortlistBuffers {
 public:
  static std::size_t query_bytes(std::size_t k) {
    return (k + spill_size(k)) * sizeof(Candidate) + sizeof(float);
  }
  /// That one download takes.
  static std::size_t most_queries(std::size_t k) {
    return fitting(tuning::staging_bytes, k * sizeof(Candidate));
  }

  Shortlists start(std::size_t queries, std::size_t k) {
    return {.best = best_.matrix(queries, k),
            .spill = spill_.matrix(queries, spill_size(k)),
            .limits = limits_.span(queries)};
  }

 private:
  DeviceBuffer<Candidate> best_;
  DeviceBuffer<Candidate> spill_;
  DeviceBuffer<float> limits_;
};

/// `starts` says which of `radii` and `counts` belong to each query of the tile.
class TallyBuffers {
 public:
  static constexpr std::size_t radius_bytes = sizeof(double) + sizeof(float) + sizeof(RadiusCounts);

  explicit TallyBuffers(const Device& device) : device_(device) {}

  Tally start(Metric metric, std::span<const double> radii, std::span<const std::size_t> starts);
  void finish(const Tally& tally, std::span<const std::size_t> starts,
              std::span<std::uint32_t> counts) const;

 private:
  const Device& device_;
  DeviceBuffer<std::size_t> starts_;
  DeviceBuffer<double> radii_;
  DeviceBuffer<float> limits_;
  DeviceBuffer<RadiusCounts> counts_;
};

}  // namespace coverseek::gpu
