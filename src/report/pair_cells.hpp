#pragma once

// The cells of a row that compares two tracks. player.cpp styles them, and makes them play.

#include "report/playable.hpp"

namespace coverseek {

/// A stretch's ends in seconds, or in beats if it has no times.
struct Extent {
  double from = 0;
  double to = 0;
  bool timed = false;

  static Extent of(const Stretch& stretch);
  /// Where `place` lies from 0 to 100.
  [[nodiscard]] double percent(double place) const;
};

/// A button that plays `stretch`, or else the whole track, from its start. If there is no file to
/// play, it says why.
std::string play_button(const Playable& track, std::string_view letter,
                        const std::optional<Stretch>& stretch = {});

/// The headings of `pair_cells`.
inline constexpr std::string_view pair_headings =
    "<th class='verdict'>Verdict<th class='number'>Score<th class='number'>Key"
    "<th class='number'>Tempo<th class='pair'>Where they correspond";

/// The verdict, score, key and tempo; then the tracks as two bars, with the stretches that
/// correspond tied together, and their buttons. With `part`, A's bar and button are of that alone.
std::string pair_cells(const Playable& a, const Playable& b, const Alignment& alignment,
                       const Runtime& runtime, const std::optional<Stretch>& part = {});

}  // namespace coverseek
