// The space-time spectrum of video is not separable: it is that of a scale-invariant scene in
// motion (Dong & Atick 1995). A temporal filter flattens it, as the thalamus does (Dan, Atick &
// Reid 1996), and noise with the same spectrum looks nothing like it.

#include <striate/statistics.hpp>
#include <striate/video.hpp>
#include <string>

#include "support/curves.hpp"
#include "support/footage.hpp"

using namespace striate;
using namespace example;

namespace {

const Scale temporal_frequency = logarithmic("temporal frequency (cycles per frame)");

void add_spectrum(Results& results, const SpaceTimeSpectrum& spectrum) {
  Plot space{spatial_frequency, logarithmic("power"), {}};
  Plot time{temporal_frequency, logarithmic("power"), {}};
  for (const Index part : {16, 8, 4, 2}) {
    const Index w = spectrum.frames / part;
    const Index ring = (spectrum.side - 1) / part;
    space.all.push_back(
        series(detail::text(spectrum.temporal(w), " cycles per frame"), spectrum.across_space(w)));
    time.all.push_back(series(detail::text(spectrum.spatial(ring), " cycles per pixel"),
                              spectrum.across_time(ring)));
  }
  add_plots(results, "spectrum",
            "If the spectrum were separable, the curves of each panel would be parallel.",
            {space, time});
  write_npy(results.file("spectrum.npy"), spectrum.power);
  results.report.update(
      {{"spatial_frequencies", std::vector(spectrum.spatial.begin(), spectrum.spatial.end())},
       {"temporal_frequencies", spectrum.across_time().x}});
}

void add_separability(Results& results, const Separability& test, Index blocks) {
  Series all{detail::text("m = ", test.exponent), lines, {}, {}};
  for (const Curve& curve : test.collapsed) {
    all.x.insert(all.x.end(), curve.x.begin(), curve.x.end());
    all.y.insert(all.y.end(), curve.y.begin(), curve.y.end());
    all.x.emplace_back();
    all.y.emplace_back();
  }
  add_plots(
      results, "scaling",
      "Left: a curve for each temporal frequency, which Dong & Atick's law would put on one. "
      "Right: the spatial spectrum's exponent.",
      {{logarithmic("temporal over spatial frequency (pixels per frame)"),
        logarithmic("power × frequency to the m + 1"),
        {all}},
       {linear(temporal_frequency.label), linear("exponent"), {series("video", test.slopes)}}});
  results.report.update({{"scaling_exponent", test.exponent},
                         {"separable_error", test.separable_error},
                         {"scaling_error", test.scaling_error}});
  results.add(Claim{"the spatial spectrum is flatter at high temporal frequencies",
                    "Dong & Atick 1995",
                    "its exponent at the highest",
                    {test.slopes.y.back(), blocks},
                    below_control(0.9),
                    "at the lowest",
                    {test.slopes.y.front(), blocks}});
  results.add(Claim{"a function of speed describes the spectrum better than a separable one",
                    "Dong & Atick 1995",
                    "its error in log₁₀ power",
                    {test.scaling_error, blocks},
                    below_control(1),
                    "the separable one's",
                    {test.separable_error, blocks}});
}

}  // namespace

int main(int argc, char** argv) {
  Command command("video_spectrum", "Measures the space-time power spectrum of video.");
  Footage footage(command, {.size = 64, .frames = 32, .count = 1000});

  return command.run(argc, argv, [&] {
    Results results(command.out, "The space-time spectrum of video");
    footage.open();
    Command::show("the spectrum");
    BlockOptions drawing = footage.drawing();
    const Blocks samples = footage.draw(drawing);
    footage.describe(samples, results);
    const SpaceTimeSpectrum spectrum = space_time_spectrum(samples);
    const Separability test = separability(spectrum);
    add_spectrum(results, spectrum);
    add_separability(results, test, samples.count());

    Command::show("whitening");
    drawing.preprocessing = samples.preprocessing();
    const auto weights = drawing.preprocessing.temporal_filter = temporal_whitening(spectrum);
    results.report["whitening_weights"] = weights;
    const Extents size{spectrum.frames, spectrum.side, spectrum.side};
    const Curve before = spectrum.across_time();
    const Clip white = noise_movie([&](double, double) { return before.y[before.y.size() / 2]; },
                                   size, command.seed);
    add_plots(
        results, "whitening", "Single pixels, through a filter that is fitted to whiten the video.",
        {{temporal_frequency,
          logarithmic("power"),
          {series("video", before),
           series("video, filtered", space_time_spectrum(footage.draw(drawing)).across_time()),
           series("white noise, filtered",
                  space_time_spectrum(filtered_in_time(white, weights)).across_time())}}});

    Clip real = detail::make_tensor<float>(size[0], size[1], size[2]);
    samples.write(samples.count() / 2, Tile<float>(real.data(), 1, std::ssize(real)));
    write_animation(
        results.figure("movies.gif",
                       "One block; its phases scrambled; and noise with the mean spectrum."),
        gallery<Clip>({real, phase_scrambled(real, command.seed),
                       noise_movie(spectrum, size, command.seed)}));
    results.publish();
  });
}
