// Prints how Roslyn resolves each identifier under the current folder, as JavacIndex.java does for
// javac. All files form one compilation, with the symbols of $DEFINES defined.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.Json;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

var ids = new Dictionary<ISymbol, int>(SymbolEqualityComparer.Default);
var defines = (Environment.GetEnvironmentVariable("DEFINES") ?? "").Split(' ', StringSplitOptions.RemoveEmptyEntries);
var options = new CSharpParseOptions(LanguageVersion.Preview, preprocessorSymbols: defines);
var trees = Directory.GetFiles(".", "*.cs", SearchOption.AllDirectories).Order()
    .Select(path => CSharpSyntaxTree.ParseText(File.ReadAllText(path), options, path)).ToList();
string[] implied = ["", ".Collections.Generic", ".IO", ".Linq", ".Threading", ".Threading.Tasks"];
var usings = CSharpSyntaxTree.ParseText(string.Concat(implied.Select(name => $"global using System{name};")), options);
var compilation = CSharpCompilation.Create(
    "corpus",
    trees.Append(usings),
    Directory.GetFiles(args[0], "*.dll").Select(path => MetadataReference.CreateFromFile(path)),
    new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true));

foreach (var tree in trees)
{
    var model = compilation.GetSemanticModel(tree);
    foreach (var token in tree.GetRoot().DescendantTokens().Where(t => t.IsKind(SyntaxKind.IdentifierToken)))
    {
        if (token.Parent is SimpleNameSyntax name) Use(model, name);
        else if (model.GetDeclaredSymbol(token.Parent) is { } symbol) Declare(token, symbol);
    }
    foreach (var node in tree.GetRoot().DescendantNodes())
    {
        // Constructors that are called without a name.
        if (node is ConstructorInitializerSyntax call) Report(call.ThisOrBaseKeyword, model.GetSymbolInfo(call).Symbol);
        if (node is ImplicitObjectCreationExpressionSyntax made) Report(made.NewKeyword, model.GetSymbolInfo(made).Symbol);
    }
}

void Use(SemanticModel model, SimpleNameSyntax name)
{
    var symbol = model.GetSymbolInfo(name).Symbol;
    if (name.IsVar || symbol is INamespaceSymbol or ILabelSymbol or IDiscardSymbol or IErrorTypeSymbol) return;
    if (symbol is IParameterSymbol { IsImplicitlyDeclared: true }) return;
    if (symbol is IMethodSymbol { MethodKind: MethodKind.Constructor }) Report(name.Identifier, symbol.ContainingType);
    Report(name.Identifier, symbol);
    SyntaxNode type = name.Parent is QualifiedNameSyntax whole && whole.Right == name ? whole : name;
    if (type.Parent is ObjectCreationExpressionSyntax creation && model.GetSymbolInfo(creation).Symbol is { IsImplicitlyDeclared: false } called)
        Report(name.Identifier, called);
}

void Declare(SyntaxToken token, ISymbol symbol)
{
    var kind = symbol switch
    {
        INamedTypeSymbol { TypeKind: TypeKind.Interface } => "INTERFACE",
        INamedTypeSymbol { TypeKind: TypeKind.Enum } => "ENUM",
        INamedTypeSymbol => "CLASS",
        IMethodSymbol { MethodKind: MethodKind.Constructor } => "CONSTRUCTOR",
        IMethodSymbol { MethodKind: not MethodKind.LocalFunction } => "METHOD",
        IFieldSymbol or IPropertySymbol or IEventSymbol => "FIELD",
        _ => "LOCAL",
    };
    var last = token.Parent.GetLocation().GetLineSpan().EndLinePosition.Line;
    Print(["def", Id(symbol), .. Site(token), token.Text, kind, last]);
    if (symbol is not (IMethodSymbol or IPropertySymbol or IEventSymbol)) return;
    for (var above = Overridden(symbol); above != null; above = Overridden(above))
        Print(["overrides", Id(symbol), Id(above)]);
    foreach (var contract in symbol.ContainingType.AllInterfaces.SelectMany(each => each.GetMembers()))
        for (var own = symbol; own != null; own = Overridden(own))
            if (SymbolEqualityComparer.Default.Equals(symbol.ContainingType.FindImplementationForInterfaceMember(contract), own))
                Print(["overrides", Id(symbol), Id(contract)]);
}

ISymbol Overridden(ISymbol symbol) => symbol switch
{
    IMethodSymbol method => method.OverriddenMethod,
    IPropertySymbol property => property.OverriddenProperty,
    IEventSymbol raised => raised.OverriddenEvent,
    _ => null,
};

void Report(SyntaxToken token, ISymbol symbol)
{
    if (symbol != null) Print(["use", Id(symbol), .. Site(token)]);
}

int Id(ISymbol symbol)
{
    symbol = ((symbol as IMethodSymbol)?.ReducedFrom ?? symbol).OriginalDefinition;
    ids.TryAdd(symbol, ids.Count);
    return ids[symbol];
}

object[] Site(SyntaxToken token)
{
    var span = token.GetLocation().GetLineSpan();
    return [span.Path, span.StartLinePosition.Line, span.StartLinePosition.Character];
}

void Print(object[] record) => Console.WriteLine(JsonSerializer.Serialize(record));
