#pragma once

#include <vector>

#include "base/random.hpp"
#include "base/workers.hpp"
#include "coverseek/synth.hpp"

namespace coverseek {

/// Composes a song with one generator and performs it with the other. So tracks are covers of each
/// other if their composers start in the same state.
Track generate_track(Random& composer, Random& performer);

/// Generated tracks, any of which can be made without the others.
class Collection {
 public:
  explicit Collection(const SynthOptions& options);

  [[nodiscard]] std::vector<Track> tracks(std::size_t first, std::size_t count,
                                          const Workers& workers) const;
  [[nodiscard]] Cliques cliques() const;

 private:
  [[nodiscard]] std::string id(std::size_t track) const;

  std::uint64_t seed_;
  std::vector<std::size_t> starts_{0};  // each clique's first track, then the first with no cover
};

}  // namespace coverseek
