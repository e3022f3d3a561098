#include "synth/collection.hpp"

#include "backend/context.hpp"
#include "base/fail.hpp"
#include "coverseek/limits.hpp"
#include "index/adder.hpp"

namespace coverseek {
namespace {

constexpr std::size_t secondhandsongs_tracks = 18'196;

/// As in the SecondHandSongs lists: about 3 on average, half of them pairs, and a long tail.
std::size_t clique_size(Random& random) {
  std::size_t size = 2;
  while (size < 40 && random.chance(size < 6 ? 0.47 : 0.75)) ++size;
  return size;
}

}  // namespace

Collection::Collection(const SynthOptions& options) : seed_(options.seed) {
  if (options.tracks > limits::tracks)
    fail<UsageError>("a catalog takes at most {} tracks", limits::tracks);
  const std::size_t covers =
      options.covers.value_or(std::min(options.tracks, secondhandsongs_tracks));
  if (covers > options.tracks)
    fail<UsageError>("{} tracks cannot hold {} covers", options.tracks, covers);
  Random random(seed_);
  while (starts_.back() + 2 <= covers) {
    const std::size_t end = starts_.back() + clique_size(random);
    starts_.push_back(end + 2 > covers ? covers : end);
  }
}

std::string Collection::id(std::size_t track) const {
  return fmt::format("synth{}-{:07}", seed_, track);
}

std::vector<Track> Collection::tracks(std::size_t first, std::size_t count,
                                      const Workers& workers) const {
  std::vector<Track> made(count);
  workers.for_each(count, [&](std::size_t i, std::size_t) {
    const std::size_t track = first + i;
    const std::size_t original =
        track < starts_.back() ? *(std::ranges::upper_bound(starts_, track) - 1) : track;
    Random composer(seed_, 2 * original + 1);
    Random performer(seed_, 2 * track + 2);
    made[i] = generate_track(composer, performer);
    made[i].id = id(track);
    made[i].title = fmt::format("Song {}", original);
    made[i].artist = fmt::format("Version {}", track - original + 1);
  });
  return made;
}

Cliques Collection::cliques() const {
  Cliques cliques(starts_.size() - 1);
  for (std::size_t work = 0; work < cliques.size(); ++work) {
    for (std::size_t track = starts_[work]; track < starts_[work + 1]; ++track)
      cliques[work].push_back(id(track));
  }
  return cliques;
}

SynthReport synthesize(const Catalog& catalog, const SynthOptions& options,
                       const Runtime& runtime) {
  constexpr std::size_t batch = 4096;
  const Collection collection(options);
  Adder adder(catalog, runtime);
  const Progress progress(runtime, "generating tracks", options.tracks);
  for (std::size_t first = 0; first < options.tracks; first += batch) {
    const auto tracks = collection.tracks(first, std::min(batch, options.tracks - first),
                                          runtime.context().workers());
    adder.add(tracks);
    progress.reach(first + tracks.size());
  }
  adder.catch_up();
  return {std::move(adder.report), collection.cliques()};
}

}  // namespace coverseek
