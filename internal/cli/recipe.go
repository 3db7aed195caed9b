package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/flakeodds/flakeodds/internal/lab/recipe"
	"github.com/flakeodds/flakeodds/internal/lab/trials"
	"github.com/flakeodds/flakeodds/internal/output/words"
)

func recipeFlag(flags *pflag.FlagSet, file *string) {
	flags.StringVar(file, "recipe", "", "a `file` that reproduce wrote; it names the test, and each trial is made to fail as it says")
}

// recipeOrTest checks that there is a recipe, or else a test or a command.
func recipeOrTest(cmd *cobra.Command, args []string) error {
	file, _ := cmd.Flags().GetString("recipe") // The commands that call this have the flag.
	switch {
	case file == "":
		return testOrCommand(cmd, args)
	case len(args) > 0 && cmd.ArgsLenAtDash() != 0:
		return errors.New("the recipe names the test, so give nothing more but the suite's command, after --")
	default:
		return nil
	}
}

// readRecipe reads a recipe, and checks that a command's other options go with it. Args are the suite's command, if any.
func readRecipe(file string, c trials.Command, args []string) (recipe.Recipe, error) {
	r, err := recipe.Read(file)
	if err != nil {
		return r, err
	}

	id := r.Test.ID().String()
	switch {
	case c.Parallel > 1:
		return r, usageError("a recipe's trials run one at a time, since the files are reset between them; leave --parallel out")
	case r.NeedsCommand && len(args) == 0:
		return r, usageError(file + " was found with a command of your own, which a recipe does not hold; give that command again after --")
	case c.Reports != "" && len(args) == 0:
		return r, usageError("--reports goes with a command after --; without one, flakeodds asks the runner for its results itself")
	case !strings.Contains(id, strings.TrimSpace(c.Test)):
		return r, usageError(file + " is a recipe for " + words.Code(id) + "; leave --test out")
	default:
		return r, nil
	}
}
