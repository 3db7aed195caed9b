package splice

import (
	"fmt"
	"go/ast"
	"strings"
)

// A variable is a receiver, a parameter, a type parameter or a result.
type variable struct {
	name string
	typ  string
	// generated says that the user's code gave the variable no name, or the blank one.
	generated bool
}

// nameFields returns the variables of a list of fields. It edits the source
// to name those that cannot be referred to, such as _recrashParam0 for the role "Param".
func (r *rewriter) nameFields(fields *ast.FieldList, role string) []variable {
	if fields == nil {
		return nil
	}

	var all []variable
	for _, field := range fields.List {
		typ := r.TextOf(field.Type)
		if len(field.Names) == 0 {
			name := generatedName(role, len(all))
			r.Insert(field.Pos(), name+" ")
			all = append(all, variable{name: name, typ: typ, generated: true})
		}
		for _, ident := range field.Names {
			v := variable{name: ident.Name, typ: typ}
			if ident.Name == "_" {
				v.name = generatedName(role, len(all))
				v.generated = true
				r.Replace(ident.Pos(), ident.End(), v.name)
			}
			all = append(all, v)
		}
	}
	return all
}

func generatedName(role string, index int) string { return fmt.Sprint(Prefix, role, index) }

func namesOf(variables []variable) []string {
	names := make([]string, len(variables))
	for i, v := range variables {
		names[i] = v.name
	}
	return names
}

// declare writes the variables as parameters, each followed by a comma. A variadic one becomes a slice.
func declare(variables []variable) string {
	var text strings.Builder
	for _, v := range variables {
		typ := v.typ
		if element, isVariadic := strings.CutPrefix(typ, "..."); isVariadic {
			typ = "[]" + element
		}
		fmt.Fprintf(&text, "%s %s, ", v.name, typ)
	}
	return text.String()
}
