// The controls of van Hateren & Ruderman (1998): which properties of space-time components survive
// a change of sample, scale or solver, and which of them need natural movement and occlusion.

#include <striate/analysis.hpp>
#include <striate/media.hpp>
#include <striate/striate.hpp>
#include <string>
#include <vector>

#include "support/footage.hpp"
#include "support/motion_figures.hpp"
#include "support/scenes.hpp"

using namespace striate;
using namespace example;

using CompleteSet = Estimator<Linear<float, Video>, NonGaussianity<Tanh>>;
using PapersRecipe = Estimator<Linear<float, Video>, NonGaussianity<Gauss>, Deflation>;

namespace {

Column lengths(const std::vector<Measures>& bank) {
  return column(bank, [](const Measures& m) { return m.extent.length; });
}

Column durations(const std::vector<Measures>& bank) {
  return column(bank, [](const Measures& m) { return m.extent.duration; });
}

/// Runs the controls, and gathers a column of statistics from each.
class Controls {
 public:
  Controls(const Command& command, Results& results) : command_(&command), results_(&results) {}

  [[nodiscard]] Fit<Linear<float, Video>> learn(const auto& samples) const {
    return command_->complete<CompleteSet>().fit(samples);
  }

  Components record(const std::string& name, const std::string& caption,
                    const Fit<Linear<float, Video>>& fit) {
    Components found(fit.model, false);
    write_image(
        results_->figure(name + ".png",
                         caption + " Basis functions on the left, and their filters on the right."),
        mosaic(select({&found.basis, &found.filters}, found.spread(found.shape()[0] > 1 ? 14 : 32)),
               {.columns = found.shape()[0] > 1 ? 2 : 16,
                .zoom = std::clamp<Index>(48 / found.shape()[1], 1, 64)}));
    const Column spatial = PeakColumns(found.of_filters).spatial;
    std::vector<TableRow> rows = statistics_of(found);
    rows.insert(
        rows.end(),
        {{"filters' spatial frequency: lower quartile", {cell(quantile(spatial, 0.25))}},
         {"filters' spatial frequency: upper quartile", {cell(quantile(spatial, 0.75))}},
         {"filters' median length, pixels", {cell(median(lengths(found.of_filters)))}},
         {"filters' median duration, frames", {cell(median(durations(found.of_filters)))}}});
    table_.columns.push_back(name);
    table_.rows.resize(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      table_.rows[i].name = rows[i].name;
      table_.rows[i].cells.push_back(rows[i].cells[0]);
    }
    check(name, fit.report);
    return found;
  }

  void check(const std::string& name, const Report& report) {
    if (!report.converged()) results_->note(name + ": " + report.message());
    results_->report["converged"] = results_->report.value("converged", true) && report.converged();
  }

  void show() const { results_->add(table_); }

 private:
  const Command* command_;
  Results* results_;
  Table table_{"statistics",
               "Each control's statistics. In brackets, the components that each rests on.",
               {"statistic"},
               {}};
};

/// If the first components recovered are typical, no property depends on the order.
void order_of_recovery(Results& results, const Components& found) {
  const PeakColumns peaks(found.of_filters);
  Column order;
  for (Index i = 0; i < found.count(); ++i) order.emplace_back(static_cast<double>(i));
  const auto row = [&](const char* name, const Column& values) {
    return TableRow{name, {cell(regression(order, values).r)}};
  };
  results.add(Table{
      "order",
      "The filters' properties against the order of recovery. Chance gives |r| < 2/√n nineteen "
      "times in twenty.",
      {"property", "r"},
      {row("spatial frequency", peaks.spatial), row("temporal frequency", peaks.temporal),
       row("log velocity", logarithms(peaks.velocity)), row("length", lengths(found.of_filters)),
       row("duration", durations(found.of_filters))}});
  const Scale place{"order of recovery", 0, static_cast<double>(found.count())};
  draw_panels(
      results.figure("order.svg", "The filters' peak frequencies against the order of recovery."),
      {panel(place, {"cycles per pixel", 0, 0.72}, {{"spatial", dots, order, peaks.spatial}}),
       panel(place, {"cycles per frame", -0.01, 0.51},
             {{"temporal", dots, order, peaks.temporal}})});
}

/// Still scenes of textured leaves, which hide each other or add up, with equal variances or not.
void surfaces(Controls& controls, Results& results, BlockOptions drawing) {
  Table table{"leaves",
              "Still scenes of leaves: medians over the basis functions. Edges are long and thin.",
              {"leaves", "length, pixels", "aspect ratio", "excess kurtosis"},
              {}};
  drawing = {.size = 3 * drawing.size / 2,
             .frames = 1,
             .count = drawing.count,
             .seed = drawing.seed,
             .preprocessing = {.intensity = Intensity::linear, .remove_mean = true}};
  for (const bool transparent : {false, true}) {
    for (const bool equal : {false, true}) {
      MovingLeavesOptions scenes{.frames = 1};
      scenes.leaves = {.size = 256,
                       .noise = 0.01,
                       .texture = 0.04,
                       .texture_spread = equal ? 0.0 : 1.0,
                       .transparent = transparent,
                       .seed = drawing.seed};
      drawing.preprocessing.downsample = 1;
      const Blocks samples = blocks(moving_leaves(scenes), drawing);
      const auto fit = controls.learn(samples);
      const Components found(fit.model, false);

      const std::string kind = transparent ? "transparent" : "occluding";
      const std::string variances = equal ? "equal" : "independent";
      const std::string name = detail::text(kind, ", ", variances, " variances");
      const Eigen::ArrayXf kurtosis =
          fit.model.encode(samples).array().square().square().colwise().mean() - 3;
      const Column shapes =
          column(found.of_basis, [](const Measures& m) { return m.extent.aspect_ratio; });
      table.rows.push_back({name,
                            {cell(median(lengths(found.of_basis))), cell(median(shapes)),
                             cell(median(Column(kurtosis.begin(), kurtosis.end())))}});
      write_image(results.figure(detail::text(kind, "_", variances, ".png"),
                                 "Basis functions of leaves: " + name + "."),
                  mosaic(found.basis, {.columns = 24}));
      controls.check(name, fit.report);
    }
  }
  results.add(table);
}

}  // namespace

int main(int argc, char** argv) {
  Command command("video_controls", "Runs the controls of van Hateren & Ruderman (1998).");
  Footage footage(command, 8, 6);
  std::vector<std::string> image_inputs;
  std::optional<Index> recovered;
  command.add_option("--images", image_inputs,
                     "Images for the sliding window [built-in dead leaves]");
  command.add_option("--recover", recovered, "Components to recover one by one [all]");
  command.stops(1e-3);

  return command.run(argc, argv, [&] {
    Results results(command.out, "Controls for the independent components of video");
    Controls controls(command, results);
    footage.open();
    const BlockOptions drawing = footage.drawing();
    const Index side = drawing.size;

    // The stills are read first, so that a bad one is found before any long fit.
    const std::vector<Picture> stills = read_stills(image_inputs, command.seed);
    SlidingOptions sliding{.count = std::clamp<Index>(drawing.count / 50, 10, 20'000),
                           .size = side + 15,
                           .frames = side,
                           .seed = command.seed};
    const BlockOptions as_they_are{.size = side,
                                   .count = drawing.count,
                                   .seed = command.seed,
                                   .preprocessing = Preprocessing::none()};
    const Blocks many_speeds = blocks(sliding_window(stills, sliding), as_they_are);
    sliding.velocity = Velocity{.right = 1};
    const Blocks one_velocity = blocks(sliding_window(stills, sliding), as_they_are);

    // The same footage: sampled again, averaged 2×2×2, and frame by frame.
    const Blocks samples = footage.draw(drawing);
    BlockOptions again = drawing;
    ++again.seed;
    BlockOptions halved = drawing;
    halved.coarser = 2;
    const Blocks averaged = footage.draw(halved);
    const Components video = controls.record("video", "Video.", controls.learn(samples));
    controls.record("resampled", "Other blocks of the same video.",
                    controls.learn(footage.draw(again)));
    controls.record("averaged", "The video averaged 2×2×2.", controls.learn(averaged));
    const Components frames =
        controls.record("frames", "Single frames.", controls.learn(Corners{samples, 1, side}));

    // Rigid movement, made by sliding a window over the stills.
    const Components rigid =
        controls.record("one_velocity", "A scene that moves right by a pixel in each frame.",
                        controls.learn(one_velocity));
    const Components varied = controls.record(
        "many_speeds", "Scenes that move in any direction, at speeds distributed as 1/(v + v₀)².",
        controls.learn(many_speeds));
    for (const auto& [name, bank] :
         {std::pair{"basis", &rigid.of_basis}, std::pair{"filters", &rigid.of_filters}}) {
      if (const auto v = common_velocity(*bank)) {
        results.report["one_velocity"][name] = {{"right", v->right}, {"up", v->up}};
      }
    }
    draw_panels(results.figure("velocities.svg",
                               "Velocity against spatial frequency, for one velocity on the left "
                               "and many speeds on the right."),
                {velocity_panel(rigid), velocity_panel(varied)});
    draw_panels(results.figure("scales.svg", "The filters' peak spatial frequencies."),
                {scale_panel(video, frames)});

    order_of_recovery(results,
                      controls.record("deflation", "The paper's recipe, in the order of recovery.",
                                      command.estimator<PapersRecipe>({}, recovered).fit(samples)));
    controls.show();
    surfaces(controls, results, drawing);
    footage.describe(samples, results);
    results.publish();
  });
}
