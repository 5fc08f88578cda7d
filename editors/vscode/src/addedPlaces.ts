/** Definitions, references and symbols, less those that another extension gives. */

import * as vscode from "vscode";
import { withOthers } from "./otherProviders";
import { isAuto, languageOf, settingOf } from "./settings";

type Document = vscode.TextDocument;
type Found = vscode.Location | vscode.LocationLink;
export type Own<T> = () => vscode.ProviderResult<T>;

export function atCursor<T>(
  provider: string,
  { uri }: Document,
  at: vscode.Position,
  answer: (askOthers: () => Promise<Found[] | undefined>) => Promise<T>,
): Promise<T | undefined> {
  const command = `vscode.execute${provider}Provider`;
  return withOthers([command, uri, at], [uri, at.line, at.character], answer);
}

/** A second definition, even a better one, would turn a jump into a list. */
export function unlessAnswered<T>(
  feature: string,
  provider: string,
  document: Document,
  at: vscode.Position,
  own: Own<T>,
): Promise<T | null | undefined> {
  return atCursor(provider, document, at, async (askOthers) => {
    const found = await own();
    return found && isAuto(feature, document) && (await askOthers())?.length ? undefined : found;
  });
}

/** The places that the others lack, such as a use in a template. */
export function addedPlaces(
  feature: string,
  provider: string,
  document: Document,
  at: vscode.Position,
  own: Own<vscode.Definition | vscode.DefinitionLink[]>,
): Promise<vscode.Location[] | undefined> {
  return atCursor(provider, document, at, async (askOthers) => {
    const found = ((await own()) ?? []) as vscode.Location[];
    if (found.length === 0 || !isAuto(feature, document)) {
      return found;
    }
    const theirs = byFile(((await askOthers()) ?? []).map(asLocation), (each) => each.uri);
    return found.filter(
      ({ uri, range }) => !theirs(uri).some((each) => each.range.intersection(range)),
    );
  });
}

function asLocation(found: Found): vscode.Location {
  return "uri" in found
    ? found
    : new vscode.Location(found.targetUri, found.targetSelectionRange ?? found.targetRange);
}

export function addedSymbols(
  query: string,
  own: Own<vscode.SymbolInformation[]>,
): Promise<vscode.SymbolInformation[] | undefined> {
  return withOthers(
    ["vscode.executeWorkspaceSymbolProvider", query],
    [query],
    async (askOthers: () => Promise<vscode.SymbolInformation[] | undefined>) => {
      const found = (await own()) ?? [];
      const others = found.length > 0 ? await askOthers() : [];
      const theirs = byFile(others ?? [], (each) => each.location.uri);
      return found.filter(({ name, location: { uri, range } }) => {
        const isSame = ({ name: dressed, location }: vscode.SymbolInformation) =>
          // A server may leave the range out until the symbol is chosen.
          dressed.includes(name) &&
          (location.range.isEmpty || location.range.contains(range.start));
        return !theirs(uri).some(isSame) || settingOf("workspaceSymbols", languageOf(uri)) === true;
      });
    },
  );
}

function byFile<T>(items: T[], uriOf: (item: T) => vscode.Uri): (uri: vscode.Uri) => T[] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = uriOf(item).toString();
    const group = groups.get(key) ?? [];
    group.push(item);
    groups.set(key, group);
  }
  return (uri) => groups.get(uri.toString()) ?? [];
}
