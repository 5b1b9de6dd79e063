{ Sorts the lines of standard input as numbers. Build it with `ferry cc -O2 ranking.pas -o ranking.jar`. }
program Ranking;

{$mode objfpc}{$H+}

uses SysUtils, fgl;

function Descending(const A, B: Integer): Integer;
begin
  Result := Ord(A < B) - Ord(A > B);
end;

var
  Scores: specialize TFPGList<Integer>;
  Line: string;
  Place: Integer;
begin
  Scores := specialize TFPGList<Integer>.Create;
  try
    while not Eof do
      try
        ReadLn(Line);
        Scores.Add(StrToInt(Line));
      except
        on Error: EConvertError do WriteLn('Skipped: ', Error.Message);
      end;
    Scores.Sort(@Descending);
    for Place := 1 to Scores.Count do
      WriteLn(Format('%d. %d', [Place, Scores[Place - 1]]));
  finally
    Scores.Free;
  end;
end.
