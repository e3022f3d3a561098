#pragma once

// A long recording is searched for window by window.

#include "search/ranker.hpp"
#include "search/set_list.hpp"

namespace coverseek {

/// The places where the ranker's candidates, but for `self`, are likely played in the recording.
/// Each window aligns a fifth as many tracks as a search would, if that is over 1,000.
std::vector<Hit> hits_in(TimedChroma recording, Key self, Ranker& ranker, const Store& store, const Runtime& runtime);

}  // namespace coverseek
