#pragma once

#include "choices.hpp"

namespace coverseek::python {

/// Python's `Evaluation`, which keeps its model for the report.
struct Evaluated : Scores {
  Coverage coverage;
  std::vector<QueryRanks> queries;
  System model;
};

}  // namespace coverseek::python
