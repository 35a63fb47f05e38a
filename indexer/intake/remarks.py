"""What an upload's reader said, as an answer gives it."""

from pydantic import BaseModel, Field

from indexer.files import Notice, Rejection
from indexer.files.messages import Language, worded

LISTED_REMARKS = 100


class Remark(BaseModel):
    line: int | None = Field(description="Null if it is about the whole file or sheet.")
    sheet: str | None
    message: str
    column: str | None = Field(default=None, description="The one at fault in a rejected row.")

    @classmethod
    def of(cls, report: Notice | Rejection, language: Language | None = None) -> "Remark":
        if isinstance(report, Notice):
            message, column = report.message, None
        else:
            message, column = report.cause, report.column
        _, line, sheet = report.place
        return cls(line=line, sheet=sheet, message=worded(message, language), column=column)


class Remarks(BaseModel):
    notices: list[Remark] = Field(default=[], description="The first 100.")
    rejections: list[Remark] = Field(default=[], description="The first 100.")
    warnings: list[str] = Field(
        default=[], description="The notices as text: what was guessed, unused or missing."
    )

    def note(self, report: Notice | Rejection, language: Language | None = None) -> None:
        listed = self.notices if isinstance(report, Notice) else self.rejections
        if len(listed) >= LISTED_REMARKS:
            return
        listed.append(remark := Remark.of(report, language))
        if isinstance(report, Notice):
            self.warnings.append(f"{remark.sheet}: " * bool(remark.sheet) + remark.message)
