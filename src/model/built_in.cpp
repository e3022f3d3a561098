// The default model's file, which tools/network/ trains, is linked in as it is.

#include "model/parameters.hpp"

asm(".pushsection .rodata\n"
    ".hidden coverseek_model_start, coverseek_model_end\n"
    "coverseek_model_start: .incbin \"" COVERSEEK_DEFAULT_MODEL
    "\"\n"
    "coverseek_model_end:\n"
    ".popsection");
extern "C" __attribute__((visibility("hidden"))) const std::byte coverseek_model_start[],
    coverseek_model_end[];

namespace coverseek {

const Parameters& built_in_parameters() {
  static const Parameters parameters =
      parse_parameters(Safetensors::parse({coverseek_model_start, coverseek_model_end}));
  return parameters;
}

}  // namespace coverseek
