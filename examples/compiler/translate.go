package main

import (
	"cmp"
	"fmt"
	"go/ast"
	goconstant "go/constant"
	"go/parser"
	"go/token"
	gotypes "go/types"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
)

// translator makes the plainest IR, with every variable in memory, and leaves the rest to llopt.
type translator struct {
	files *token.FileSet
	info  gotypes.Info
	// values holds the function, or the address of the variable, that each name stands for.
	values         map[gotypes.Object]value.Value
	printf, format value.Value
	block          *ir.Block
	err            error
}

func translate(path string) (*ir.Module, error) {
	t := &translator{files: token.NewFileSet(), values: map[gotypes.Object]value.Value{}}
	t.info.Types = map[ast.Expr]gotypes.TypeAndValue{}
	t.info.Defs = map[*ast.Ident]gotypes.Object{}
	t.info.Uses = map[*ast.Ident]gotypes.Object{}
	file, err := parser.ParseFile(t.files, path, nil, 0)
	if err != nil {
		return nil, err
	}
	if _, err := new(gotypes.Config).Check("main", t.files, []*ast.File{file}, &t.info); err != nil {
		return nil, err
	}

	m := ir.NewModule()
	printf := m.NewFunc("printf", types.I32, ir.NewParam("", types.I8Ptr))
	printf.Sig.Variadic = true
	format := m.NewGlobalDef(".format", constant.NewCharArrayFromString("%lld\n\x00"))
	format.Immutable = true
	t.printf = printf
	t.format = constant.NewBitCast(format, types.I8Ptr)

	var funcs []*ast.FuncDecl
	for _, decl := range file.Decls {
		f, ok := decl.(*ast.FuncDecl)
		if !ok || f.Body == nil {
			t.refuse(decl)
			continue
		}
		funcs = append(funcs, f)
		t.declare(m, f)
	}
	for _, f := range funcs {
		t.define(f)
	}
	return m, t.err
}

// refuse notes the first construct that is outside the language, and returns a value to go on with.
func (t *translator) refuse(node ast.Node) value.Value {
	t.err = cmp.Or(t.err, fmt.Errorf("%s: this is not in the language", t.files.Position(node.Pos())))
	return integer(0)
}

func integer(n int64) value.Value { return constant.NewInt(types.I64, n) }

func (t *translator) signature(f *ast.FuncDecl) *gotypes.Signature {
	return t.info.Defs[f.Name].Type().(*gotypes.Signature)
}

// declare gives every function an int result. That of main is its exit status.
func (t *translator) declare(m *ir.Module, decl *ast.FuncDecl) {
	var params []*ir.Param
	for range t.signature(decl).Params().Len() {
		params = append(params, ir.NewParam("", types.I64))
	}
	f := m.NewFunc(decl.Name.Name, types.I64, params...)
	if decl.Name.Name != "main" {
		f.SetName("main." + decl.Name.Name)
		f.Linkage = enum.LinkageInternal
	}
	t.values[t.info.Defs[decl.Name]] = f
}

func (t *translator) define(decl *ast.FuncDecl) {
	f := t.values[t.info.Defs[decl.Name]].(*ir.Func)
	t.block = f.NewBlock("")
	for i, param := range f.Params {
		t.block.NewStore(param, t.variable(t.signature(decl).Params().At(i)))
	}
	t.statement(decl.Body)
	t.block.NewRet(integer(0))
}

func (t *translator) variable(object gotypes.Object) value.Value {
	if t.values[object] == nil {
		t.values[object] = t.block.Parent.Blocks[0].NewAlloca(types.I64)
	}
	return t.values[object]
}

func (t *translator) assign(target ast.Expr, v value.Value) {
	name, ok := target.(*ast.Ident)
	if !ok || v.Type() != types.I64 {
		t.refuse(target)
		return
	}
	t.block.NewStore(v, t.variable(t.info.ObjectOf(name)))
}

func (t *translator) newBlock() *ir.Block { return t.block.Parent.NewBlock("") }

// fill translates statements into a block, and then goes to another.
func (t *translator) fill(block, next *ir.Block, statements ...ast.Stmt) {
	t.block = block
	for _, s := range statements {
		t.statement(s)
	}
	t.block.NewBr(next)
	t.block = next
}

func (t *translator) statement(s ast.Stmt) {
	switch s := s.(type) {
	case nil:
	case *ast.BlockStmt:
		for _, inner := range s.List {
			t.statement(inner)
		}
	case *ast.ExprStmt:
		t.expression(s.X)
	case *ast.IncDecStmt:
		step := map[token.Token]int64{token.INC: 1, token.DEC: -1}[s.Tok]
		t.assign(s.X, t.block.NewAdd(t.expression(s.X), integer(step)))
	case *ast.AssignStmt:
		if len(s.Lhs) != 1 || s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
			t.refuse(s)
			return
		}
		t.assign(s.Lhs[0], t.expression(s.Rhs[0]))
	case *ast.ReturnStmt:
		if len(s.Results) != 1 {
			t.refuse(s)
			return
		}
		result := t.expression(s.Results[0])
		t.block.NewRet(result)
		t.block = t.newBlock()
	case *ast.IfStmt:
		then := t.newBlock()
		otherwise := t.newBlock()
		end := t.newBlock()
		t.statement(s.Init)
		t.block.NewCondBr(t.expression(s.Cond), then, otherwise)
		t.fill(then, end, s.Body)
		t.fill(otherwise, end, s.Else)
	case *ast.ForStmt:
		header := t.newBlock()
		body := t.newBlock()
		end := t.newBlock()
		t.fill(t.block, header, s.Init)
		var goesOn value.Value = constant.True
		if s.Cond != nil {
			goesOn = t.expression(s.Cond)
		}
		t.block.NewCondBr(goesOn, body, end)
		t.fill(body, header, s.Body, s.Post)
		t.block = end
	default:
		t.refuse(s)
	}
}

func (t *translator) expression(e ast.Expr) value.Value {
	if known := t.info.Types[e].Value; known != nil && known.Kind() == goconstant.Int {
		n, _ := goconstant.Int64Val(known)
		return integer(n)
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if variable, ok := t.info.Uses[e].(*gotypes.Var); ok && variable.Type() == gotypes.Typ[gotypes.Int] {
			return t.block.NewLoad(types.I64, t.variable(variable))
		}
	case *ast.BinaryExpr:
		return t.binary(e)
	case *ast.CallExpr:
		return t.call(e)
	}
	return t.refuse(e)
}

var predicates = map[token.Token]enum.IPred{
	token.EQL: enum.IPredEQ, token.LSS: enum.IPredSLT, token.LEQ: enum.IPredSLE,
	token.NEQ: enum.IPredNE, token.GTR: enum.IPredSGT, token.GEQ: enum.IPredSGE,
}

func (t *translator) binary(e *ast.BinaryExpr) value.Value {
	x := t.expression(e.X)
	y := t.expression(e.Y)
	if predicate, ok := predicates[e.Op]; ok {
		return t.block.NewICmp(predicate, x, y)
	}
	switch e.Op {
	case token.ADD:
		return t.block.NewAdd(x, y)
	case token.SUB:
		return t.block.NewSub(x, y)
	case token.MUL:
		return t.block.NewMul(x, y)
	case token.QUO:
		return t.block.NewSDiv(x, y)
	case token.REM:
		return t.block.NewSRem(x, y)
	}
	return t.refuse(e)
}

func (t *translator) call(e *ast.CallExpr) value.Value {
	var args []value.Value
	for _, arg := range e.Args {
		args = append(args, t.expression(arg))
	}
	name, _ := e.Fun.(*ast.Ident)
	if callee, ok := t.values[t.info.Uses[name]].(*ir.Func); ok {
		return t.block.NewCall(callee, args...)
	}
	if t.info.Uses[name] == gotypes.Universe.Lookup("println") && len(args) == 1 {
		return t.block.NewCall(t.printf, t.format, args[0])
	}
	return t.refuse(e)
}
