#include <algorithm>

#include "backend/cuda/backend.hpp"
#include "backend/cuda/steps.hpp"
#include "backend/cuda/transfer.hpp"
#include "backend/cuda/tuning.hpp"

namespace coverseek::gpu {
namespace {

class CudaChain final : public Chain {
 public:
  CudaChain(Device& device, std::span<const Step> steps)
      : budget_(device.claim(tuning::embedder_share, tuning::product_bytes)),
        vector_bytes_(Steps::vector_bytes(steps)),
        dimensions_(output_dimensions(steps.back())),
        steps_(device, steps),
        uploader_(device),
        downloader_(device) {}

  Matrix<float> apply(MatrixView<const float> vectors) override {
    const std::size_t widest = std::max(vectors.columns(), dimensions_);
    const std::size_t tile =
        std::min(fitting(budget_.bytes(), 2 * vectors.columns() * sizeof(float) + vector_bytes_),
                 fitting(tuning::staging_bytes, widest * sizeof(float)));

    Matrix<float> results(vectors.rows(), dimensions_);
    downloader_.start(results.values());
    for (std::size_t first = 0; first < vectors.rows(); first += tile) {
      const auto part = vectors.slice(first, std::min(tile, vectors.rows() - first));
      const DeviceMatrix<float> sent(uploader_.send(part.values()), part.rows(), part.columns());
      downloader_.append(steps_.apply(sent).values());
    }
    downloader_.finish();
    return results;
  }

 private:
  Claim budget_;
  std::size_t vector_bytes_;
  std::size_t dimensions_;
  Steps steps_;
  Uploader<float> uploader_;
  Downloader<float> downloader_;
};

}  // namespace

std::unique_ptr<Chain> CudaBackend::chain(std::span<const Step> steps) {
  return std::make_unique<CudaChain>(device_, steps);
}

}  // namespace coverseek::gpu
