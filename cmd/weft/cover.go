package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2/maybe"
	"github.com/spf13/cobra"

	"github.com/weftcl/weft/cmd/weft/internal/show"
	"github.com/weftcl/weft/internal/coverage"
)

func coverCommand() *cobra.Command {
	var page string
	cmd := &cobra.Command{
		Use:   "cover FILE.lcov...",
		Short: "Show which lines and branches of kernels have run",
		Example: `  WEFT_COVER=$PWD/kernels.lcov go test -count=1 ./...
  weft exec --cover kernels.lcov -- ./app
  weft cover kernels.lcov --html kernels.html`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error { return showCoverage(cmd, paths, page) },
	}
	cmd.Flags().StringVar(&page, "html", "", "also write a page of coloured source to `FILE.html`")
	return cmd
}

// setCover has an application and its children add their coverage to a file, wherever they run.
func setCover(path string) error {
	if path == "" {
		return nil
	}
	path, err := filepath.Abs(path)
	return errors.Join(err, os.Setenv("WEFT_COVER", path))
}

func showCoverage(cmd *cobra.Command, paths []string, page string) error {
	if extension := strings.ToLower(filepath.Ext(page)); page != "" && extension != ".html" && extension != ".htm" {
		return fmt.Errorf("--html takes a name that ends in .html, not %q", page)
	}
	all := coverage.Report{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		counts, err := coverage.Parse(text)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		all.Add(counts)
	}
	if len(all) == 0 {
		return errors.New("no coverage was recorded: no program was built, or go test answered from its cache")
	}
	if page != "" {
		if err := maybe.WriteFile(page, show.Page(all), 0o666); err != nil {
			return err
		}
	}
	return report(cmd, show.Table(all))
}
