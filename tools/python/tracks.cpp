#include "choices.hpp"
#include "jobs.hpp"
#include "values.hpp"

namespace coverseek::python {
namespace {

using Times = Input<double, nb::ndim<1>, nb::c_contig>;
using Samples = Input<float>;

Track track_from_array(const ChromaArray& array, const std::string& name,
                       std::span<const double> times = {}) {
  const bool transposed = array.shape(1) != pitch_classes;
  if (transposed && array.shape(0) != pitch_classes)
    throw UsageError(fmt::format("the chroma is {} × {}, not beats × 12 or 12 × beats",
                                 array.shape(0), array.shape(1)));
  const std::size_t beats = array.shape(transposed ? 1 : 0);
  try {
    return track_from_chroma(copy_of<double>(array, beats, pitch_classes, transposed), times);
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", name, error.what()));
  }
}

/// The mean of the channels, which lie along the shorter axis.
std::vector<float> mixed_down(const Samples& samples) {
  const bool flat = samples.ndim() == 1;
  const std::size_t along = !flat && samples.shape(1) > samples.shape(0) ? 1 : 0;
  const std::int64_t channels = flat ? 1 : static_cast<std::int64_t>(samples.shape(1 - along));
  const std::int64_t across = flat ? 0 : samples.stride(1 - along);
  std::vector<float> mix(samples.shape(along));
  for (std::int64_t i = 0; i < std::ssize(mix); ++i) {
    const float* frame = samples.data() + i * samples.stride(along);
    for (std::int64_t c = 0; c < channels; ++c)
      mix[i] += frame[c * across] / static_cast<float>(channels);
  }
  return mix;
}

Track track_from_sound(const Samples& samples, std::uint32_t rate) {
  if (samples.ndim() != 1 && samples.ndim() != 2)
    throw UsageError(fmt::format("the samples have {} axes, not 1 or 2", samples.ndim()));
  if (samples.ndim() == 1 && samples.stride(0) == 1)
    return track_from_samples({samples.data(), samples.size()}, rate);
  return track_from_samples(mixed_down(samples), rate);
}

}  // namespace

std::vector<SharedTrack> tracks_of(const std::vector<TrackChoice>& choices, const Runtime& runtime,
                                   const std::optional<CatalogFolder>& catalog) {
  Paths paths;
  for (const TrackChoice& choice : choices) {
    if (const Path* path = std::get_if<Path>(&choice)) paths.push_back(*path);
  }
  std::vector<Track> read =
      catalog ? tracks_named(catalog->open(), Names(paths.begin(), paths.end()), runtime)
              : read_tracks(paths, Feature::hpcp, runtime);
  auto next = read.begin();
  std::vector<SharedTrack> tracks;
  for (const TrackChoice& choice : choices) {
    if (const auto* track = std::get_if<SharedTrack>(&choice)) {
      if (!tracks.emplace_back(*track)) throw nb::type_error("a track is None");
    } else if (const auto* array = std::get_if<ChromaArray>(&choice)) {
      tracks.push_back(std::make_shared<Track>(
          track_from_array(*array, fmt::format("track {}", tracks.size()))));
    } else {
      tracks.push_back(std::make_shared<Track>(std::move(*next++)));
    }
  }
  return tracks;
}

std::vector<Track> copies_of(const std::vector<TrackChoice>& choices, const Runtime& runtime,
                             const std::optional<CatalogFolder>& catalog) {
  std::vector<Track> tracks;
  for (const SharedTrack& track : tracks_of(choices, runtime, catalog)) tracks.push_back(*track);
  return tracks;
}

void bind_tracks(nb::module_& module) {
  nb::class_<Track> type(module, "Track", R"(A recording's beat chroma. It cannot be changed.

`chroma` is beats × 12, or else 12 × beats, from C upwards. Each beat is scaled to a peak of 1 and
rounded to 16 bits. `times` says when each beat starts, in seconds. A catalog needs an `id`.)");
  type.def(
          "__init__",
          [](Track* self, const ChromaArray& chroma, const std::optional<Times>& times,
             std::string id, std::string title, std::string artist, std::string front_end,
             std::string album, std::string composer, std::string isrc) {
            Track track = track_from_array(
                chroma, "the track",
                times ? std::span(times->data(), times->size()) : std::span<const double>());
            new (self) Track{std::move(id),        std::move(title),        std::move(artist),
                             std::move(front_end), std::move(track.chroma), std::move(track.times),
                             std::move(album),     std::move(composer),     std::move(isrc)};
          },
          "chroma"_a, "times"_a = nb::none(), "id"_a = "", "title"_a = "", "artist"_a = "",
          "front_end"_a = "npy", "album"_a = "", "composer"_a = "", "isrc"_a = "")
      .def_static(
          "from_file",
          [](const Path& path, const std::string& feature) {
            return run({}, [&](const Runtime& runtime) {
              return read_tracks({path}, parse_feature(feature), runtime)[0];
            });
          },
          "path"_a, nb::kw_only(), "feature"_a = "hpcp",
          R"(Reads audio, MIDI, an .npy file, or an MSD or Da-TACOS file.

`feature` is for Da-TACOS: "hpcp", "cens" or "crema".)")
      .def_static(
          "from_samples",
          [](const Samples& samples, std::uint32_t rate, std::string id) {
            Track track = run({}, [&](const Runtime&) { return track_from_sound(samples, rate); });
            track.id = std::move(id);
            return track;
          },
          "samples"_a, "rate"_a, nb::kw_only(), "id"_a = "",
          "Analyses a sound of `rate` samples a second. Of two axes, the shorter is the channels.")
      .def_ro("id", &Track::id, "The track's own id, or else its file's absolute path.")
      .def_ro("title", &Track::title, "Empty if it is not known.")
      .def_ro("artist", &Track::artist, "Empty if it is not known.")
      .def_ro("album", &Track::album, "Empty if it is not known.")
      .def_ro("composer", &Track::composer, "Empty if it is not known.")
      .def_ro("isrc", &Track::isrc, "Empty if it is not known.")
      .def_ro("front_end", &Track::front_end,
              "What made the chroma. Different ones are not known to be comparable.")
      .def_prop_ro(
          "chroma", [](const Track& track) { return to_numpy(to_matrix(track.chroma)); },
          nb::rv_policy::automatic, "Beats × 12, in 0..1.")
      .def_prop_ro(
          "times",
          [](const Track& track) {
            return Output<const float>(track.times.data(), {track.times.size()});
          },
          "When each beat starts, in seconds; NaN if that is not known.")
      .def("__len__", [](const Track& track) { return track.chroma.size(); });
  construct_from(
      type, {"chroma", "times", "id", "title", "artist", "front_end", "album", "composer", "isrc"});
  show_by(type, {"id", "title", "artist", "front_end"});
}

}  // namespace coverseek::python
