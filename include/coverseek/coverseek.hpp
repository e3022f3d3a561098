#pragma once

// The whole library. Every job throws `coverseek::Error` when it fails.

#include "coverseek/add.hpp"
#include "coverseek/catalog.hpp"
#include "coverseek/compare.hpp"
#include "coverseek/diagnostics.hpp"
#include "coverseek/embed.hpp"
#include "coverseek/error.hpp"
#include "coverseek/evaluate.hpp"
#include "coverseek/files.hpp"
#include "coverseek/limits.hpp"
#include "coverseek/lists.hpp"
#include "coverseek/maintain.hpp"
#include "coverseek/model.hpp"
#include "coverseek/report.hpp"
#include "coverseek/samples.hpp"
#include "coverseek/search.hpp"
#include "coverseek/synth.hpp"
#include "coverseek/text.hpp"
#include "coverseek/train.hpp"
#include "coverseek/vectors.hpp"
