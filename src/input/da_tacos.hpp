#pragma once

#include "coverseek/track.hpp"
#include "input/hdf5.hpp"

namespace coverseek {

bool is_da_tacos(const hdf5::File& file);

/// A file of Da-TACOS or acoss, as deepdish writes them. The beats may be in the track's file of
/// the madmom tree.
Track read_da_tacos(const hdf5::File& file, const std::filesystem::path& path, Feature feature);

}  // namespace coverseek
