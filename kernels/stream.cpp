#include "kernels/stream.hpp"

namespace coverseek::gpu {

Event::Event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
  event_.reset(event);
}

void Event::wait() const { check(cudaEventSynchronize(get()), "do its work"); }

Stream::Stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
  stream_.reset(stream);
}

void Stream::finish() const { check(cudaStreamSynchronize(get()), "do its work"); }

void Stream::record(const Event& event) const {
  check(cudaEventRecord(event.get(), get()), "record an event");
}

void Stream::await(const Event& event) const {
  check(cudaStreamWaitEvent(get(), event.get(), 0), "wait for an event");
}

void Stream::zero_bytes(void* to, std::size_t bytes) const {
  if (bytes > 0) check(cudaMemsetAsync(to, 0, bytes, get()), "clear memory");
}

void Stream::copy_bytes(const void* from, void* to, std::size_t bytes, cudaMemcpyKind kind) const {
  if (bytes > 0) check(cudaMemcpyAsync(to, from, bytes, kind, get()), "copy memory");
}

}  // namespace coverseek::gpu
