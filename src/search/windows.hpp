#pragma once

// A long recording is searched for window by window.

#include "search/ranker.hpp"
#include "search/set_list.hpp"

namespace coverseek {

/// What plays when in the recording, of the ranker's candidates but for `self`. The ranker's system
/// is a model. Each window aligns a fifth of its `rerank`, but is not cut to fewer than 1,000.
std::vector<Segment> segments_of(TimedChroma recording, Key self, Ranker& ranker,
                                 const Store& store, const Runtime& runtime);

/// Adds the tracks that play in these segments to an answer. They come after its covers and copies,
/// and in front of its other matches.
void add_played(const std::vector<Segment>& segments, Wanted wanted, Answer& answer);

}  // namespace coverseek
