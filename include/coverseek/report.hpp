#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "coverseek/evaluate.hpp"

namespace coverseek {

/// What the models' scores must be read with, a sentence each.
std::vector<std::string> caveats(std::span<const System> systems,
                                 std::span<const Coverage> coverages);

/// Writes one HTML page that needs no other file, script or network: the scores and their
/// intervals, precision at k, the covers' ranks, a map of the vectors and the worst queries.
/// `evaluations` are what `evaluate` gave for this catalog and these systems.
void write_report(const Catalog& catalog, std::span<const System> systems,
                  std::span<const Evaluation> evaluations, const std::filesystem::path& path,
                  const Runtime& runtime = Runtime());

}  // namespace coverseek
