#include "jobs.hpp"

namespace coverseek::python {
namespace {

/// A job takes the GIL no more often, since a busy Python thread makes it wait 5 ms each time.
constexpr std::chrono::milliseconds attention_span{100};

nb::handle notice_type;

void warn(const std::string& message) {
  const nb::gil_scoped_acquire gil;
  nb::module_::import_("warnings").attr("warn")(message, notice_type);
}

}  // namespace

Jobs::Jobs(std::string device, std::size_t threads, std::size_t gpu_memory, nb::object progress)
    : device_(std::move(device)),
      threads_(threads),
      gpu_memory_(gpu_memory),
      progress_(std::move(progress)) {
  engine();  // so that a missing GPU is found out now
}

nb::tuple Jobs::arguments() const {
  return nb::borrow<nb::tuple>(nb::make_tuple(device_, threads_, gpu_memory_, progress_));
}

Jobs::Engine& Jobs::engine() {
  return engine_.get([this] {
    const nb::gil_scoped_release release;  // a GPU takes a second to open
    return std::make_unique<Engine>(RuntimeOptions{parse_device(device_), threads_, gpu_memory_,
                                                   std::bind_front(&Jobs::on_progress, this),
                                                   warn});
  });
}

void Jobs::on_progress(std::string_view stage, std::size_t done, std::size_t total) {
  const bool shows_end = done == total && !progress_.is_none();
  if (!shows_end && Clock::now() - last_progress_ < attention_span) return;
  const nb::gil_scoped_acquire gil;
  check_signals();
  if (!progress_.is_none()) progress_(stage, done, total);
  last_progress_ = Clock::now();
}

void Jobs::check_signals() {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

Jobs::Turn::Turn(Engine& engine) : engine_(engine), lock_(engine.mutex, std::defer_lock) {
  while (!lock_.try_lock_for(attention_span)) {
    const nb::gil_scoped_acquire gil;
    check_signals();
  }
  if (engine.busy) throw UsageError("a job cannot start another on its own runtime");
  engine.busy = true;
}

void Jobs::clean_up(const std::function<void()>& release) {
  Engine& own = engine();
  const nb::gil_scoped_release others_may_run;
  const std::lock_guard lock(own.mutex);
  release();
}

void bind_jobs(nb::module_& module) {
  notice_type = new_exception(module, "Notice", PyExc_UserWarning,
                              "A warning of something that did not stop a job.");

  using Callback = nb::typed<nb::callable, nb::object(std::string, std::size_t, std::size_t)>;
  nb::class_<Jobs>(module, "Runtime", R"(The threads and devices that jobs run on.

It runs one job at a time, and keeps a GPU open between them. `device` is "auto", "cpu" or "cuda".
`threads` is 0 for one on each core, and `gpu_memory` is in bytes, or 0 for most of what is free.
`progress(stage, done, total)` is called about ten times a second and at each stage's end, and the
job stops if it raises.)")
      .def(
          "__init__",
          [](Jobs* self, const std::string& device, std::size_t threads, std::size_t gpu_memory,
             const std::optional<Callback>& progress) {
            new (self)
                Jobs(device, threads, gpu_memory, progress ? nb::object(*progress) : nb::none());
          },
          "device"_a = "auto", nb::kw_only(), "threads"_a = 0, "gpu_memory"_a = 0,
          "progress"_a = nb::none())
      .def("__repr__",
           [](const Jobs& self) {
             return nb::cast<nb::str>(
                 nb::str("Runtime({!r}, threads={}, gpu_memory={}, progress={!r})")
                     .attr("format")(*self.arguments()));
           })
      .def("__getstate__", &Jobs::arguments)
      .def("__setstate__",
           [](Jobs& self, const nb::tuple& state) {
             new (&self) Jobs(nb::cast<std::string>(state[0]), nb::cast<std::size_t>(state[1]),
                              nb::cast<std::size_t>(state[2]), state[3]);
           })
      .def_prop_ro(
          "device",
          [](Jobs& jobs) {
            return jobs.run([](const Runtime& runtime) { return runtime.device(); });
          },
          R"("cuda" once a job has taken the GPU, and else "cpu".)");

  module.def(
      "diagnose",
      [](const MaybeJobs& jobs) {
        std::map<std::string, std::pair<std::string, std::string>> parts;
        for (const auto& [part, status, detail] : run(jobs, diagnose))
          parts[part] = {std::string(to_string(status)), detail};
        return parts;
      },
      nb::kw_only(), "runtime"_a = nb::none(),
      R"(Tries each part of the installation, and gives "ok", "absent" or "failed" and the details.)");
}

}  // namespace coverseek::python
