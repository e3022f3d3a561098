// Generated songs, and performances of them that differ as covers do: in key, form, harmony,
// melody, accompaniment and tempo, and by the beats that a beat tracker drops or doubles.

#include <algorithm>
#include <array>
#include <cmath>

#include "synth/collection.hpp"

namespace coverseek {
namespace {

constexpr std::size_t degrees = 7;
constexpr std::size_t major_scale[degrees] = {0, 2, 4, 5, 7, 9, 11};
constexpr std::size_t minor_scale[degrees] = {0, 2, 3, 5, 7, 8, 10};
constexpr std::size_t bar = 4;

/// What sounds on one beat, as degrees of the scale.
struct Moment {
  std::uint8_t chord;
  std::uint8_t melody;
};

struct Song {
  bool minor = false;
  std::vector<std::vector<Moment>> sections;
  std::vector<std::size_t> form;  ///< the order of the sections, which repeats
};

template <class T, std::size_t size>
T pick(const T (&choices)[size], Random& random) {
  return choices[random.below(size)];
}

std::vector<Moment> compose_section(Random& random) {
  std::vector<Moment> phrase;
  const std::size_t beats = bar * pick({2, 4, 4, 4, 6, 8}, random);
  const std::size_t chord_beats = pick({2, 4, 4, 4, 8}, random);
  Moment now{0, static_cast<std::uint8_t>(random.below(degrees))};
  for (std::size_t beat = 0; beat < beats; ++beat) {
    if (beat % chord_beats == 0 || (beat % 2 == 0 && random.chance(0.1))) {
      now.chord = pick({0, 0, 0, 1, 2, 3, 3, 4, 4, 5, 5, 6}, random);
    }
    if (random.chance(0.6)) now.melody = (now.melody + pick({1, 1, 2, 5, 6, 6}, random)) % degrees;
    phrase.push_back(now);
  }
  std::vector<Moment> section;
  for (std::size_t repeats = 32 / beats + random.below(2); repeats > 0; --repeats) {
    section.insert(section.end(), phrase.begin(), phrase.end());
  }
  return section;
}

/// The song as one performer has it: some chords and notes changed, and the form rearranged.
std::vector<Moment> arrange(Song song, std::size_t beats, Random& random) {
  const double liberty = random.between(0, 0.3);
  for (auto& section : song.sections) {
    std::size_t shift = 0;
    for (std::size_t beat = 0; beat < section.size(); ++beat) {
      if (beat % bar == 0) shift = random.chance(liberty / 2) ? pick({2, 5}, random) : 0;
      section[beat].chord = (section[beat].chord + shift) % degrees;
      if (random.chance(liberty)) section[beat].melody = random.below(degrees);
    }
  }
  const double slips = random.between(0, 0.015);
  std::vector<Moment> moments;
  for (std::size_t place = 0; moments.size() < beats; ++place) {
    const auto section = random.chance(liberty / 2)
                             ? compose_section(random)
                             : song.sections[song.form[place % song.form.size()]];
    for (const Moment moment : section) {
      moments.insert(moments.end(), random.chance(slips) ? pick({0, 2}, random) : 1, moment);
    }
  }
  moments.resize(beats);
  return moments;
}

/// One performer's key, and the loudness of each voice. These differ between covers of a song.
class Band {
 public:
  Band(bool minor, Random& random)
      : scale_(minor ? minor_scale : major_scale),
        key_(random.below(pitch_classes)),
        third_(random.between(0.1, 0.9)),
        fifth_(random.between(0.1, 1)),
        seventh_(random.between(-0.4, 0.5)),
        melody_(random.between(0.2, 1.8)),
        overtone_(random.between(0, 0.35)),
        noise_(std::exp(random.between(-2.5, 0.3))),
        pedal_(random.between(-0.6, 0.9)) {
    for (double& level : bass_) level = random.between(0, 0.7);
    for (double& level : drums_) level = noise_ * random.between(0, 0.5);
    for (double& level : colour_) level = noise_ * random.between(0, 0.5);
  }

  Beat play(Moment moment, std::size_t beat, Random& random) const {
    std::array<double, pitch_classes> bins = colour_;
    for (double& bin : bins) bin += drums_[beat % bar] + noise_ * random.uniform();
    const auto sound = [&](std::size_t degree, double level) {
      const std::size_t pitch = key_ + scale_[degree % degrees];
      bins[pitch % pitch_classes] += level;
      bins[(pitch + 7) % pitch_classes] += overtone_ * level;
    };
    sound(moment.chord, 0.7 + bass_[beat % bar]);
    sound(moment.chord + 2, third_);
    sound(moment.chord + 4, fifth_);
    sound(moment.chord + 6, std::max(seventh_, 0.0));
    sound(0, std::max(pedal_, 0.0));
    sound(moment.melody, melody_);

    const double scale = beat_peak / std::ranges::max(bins);
    Beat rounded;
    std::ranges::transform(bins, rounded.begin(), [&](double bin) {
      return static_cast<std::uint16_t>(std::lrint(bin * scale));
    });
    return rounded;
  }

 private:
  const std::size_t* scale_;
  std::size_t key_;
  double third_, fifth_, seventh_, melody_, overtone_, noise_, pedal_;
  std::array<double, bar> bass_{};
  std::array<double, bar> drums_{};
  std::array<double, pitch_classes> colour_{};
};

Song compose(Random& random) {
  Song song{.minor = random.chance(0.35)};
  song.sections.resize(2 + random.below(2));
  for (auto& section : song.sections) section = compose_section(random);
  song.form = {0, 1};
  for (std::size_t more = random.below(4); more > 0; --more) {
    song.form.push_back(random.below(song.sections.size()));
  }
  return song;
}

}  // namespace

Track generate_track(Random& composer, Random& performer) {
  const Song song = compose(composer);
  // Lengths follow the Million Song Dataset: median 461 beats, mean 488, 99th percentile 1,154.
  const auto beats =
      static_cast<std::size_t>(std::max(455 * std::exp(0.38 * performer.normal()), 120.0));
  const double seconds_per_beat = 60 / performer.between(80, 160);
  const std::vector<Moment> moments = arrange(song, beats, performer);
  const Band band(song.minor, performer);
  Track track{
      .front_end = "synth", .chroma = std::vector<Beat>(beats), .times = std::vector<float>(beats)};
  for (std::size_t beat = 0; beat < beats; ++beat) {
    track.chroma[beat] = band.play(moments[beat], beat, performer);
    track.times[beat] = static_cast<float>(seconds_per_beat * static_cast<double>(beat));
  }
  return track;
}

}  // namespace coverseek
